// The smallest program that starts a GPU through OpenMP. It is run with offload mandatory.
int main() {
#pragma omp target
  {
  }
}
