// The manual's app.c and app.cpp. It checks no result, as the fake CUDA driver runs no kernel.
int main(void) {
#pragma omp target
  {
  }
  return 0;
}
