// Memory that moves only once is pinned only on request.
static char Block[8 << 20];

int main(void) {
#pragma omp target enter data map(to : Block)
#pragma omp target
  ++Block[0];
  return 0;
}
