// The smallest program that starts a GPU through CUDA.
__global__ void empty() {}

int main() {
  empty<<<1, 1>>>();
  return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
