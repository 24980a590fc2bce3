// A matrix product by cuBLAS on mapped data, between two target regions, checked against the
// host's.
//
//   ferry-cc -O3 cublas.c -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lcublas -lcudart -o cublas
//   ./cublas [cuda-first]
//
// With the argument, the CUDA runtime starts the GPU before OpenMP does. Either order works.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Side = 512, Cells = Side * Side };

// Small whole numbers, so that sums are exact in any order. Matrices are stored by columns.
static double leftEntry(int Cell) { return Cell % 7 - 3; }
static double rightEntry(int Cell) { return Cell % 11 - 4; }

static void require(int Condition, const char *Problem) {
  if (Condition)
    return;
  fprintf(stderr, "cublas: %s\n", Problem);
  exit(EXIT_FAILURE);
}

static void checkCuda(cudaError_t Status) {
  require(Status == cudaSuccess, cudaGetErrorString(Status));
}

static void checkCublas(cublasStatus_t Status) {
  require(Status == CUBLAS_STATUS_SUCCESS, cublasGetStatusString(Status));
}

/// A handle whose work goes to the interop object's GPU and stream.
static cublasHandle_t openCublas(omp_interop_t Interop) {
  require(omp_get_interop_int(Interop, omp_ipr_fr_id, NULL) == omp_ifr_cuda,
          "the default device is not an NVIDIA GPU");
  checkCuda(cudaSetDevice((int)omp_get_interop_int(Interop, omp_ipr_device, NULL)));
  cublasHandle_t Handle = NULL;
  checkCublas(cublasCreate(&Handle));
  checkCublas(cublasSetStream(Handle, omp_get_interop_ptr(Interop, omp_ipr_targetsync, NULL)));
  return Handle;
}

/// Result = Left * Right + 1. All three are mapped.
static void computeOnDevice(double *Result, double *Left, double *Right) {
#pragma omp target teams distribute parallel for nowait depend(out : Left[0], Right[0])
  for (int Cell = 0; Cell < Cells; ++Cell) {
    Left[Cell] = leftEntry(Cell);
    Right[Cell] = rightEntry(Cell);
  }

  // The stream's work comes after the first region.
  omp_interop_t Interop = omp_interop_none;
#pragma omp interop init(targetsync : Interop) depend(in : Left[0], Right[0])
  cublasHandle_t Handle = openCublas(Interop);
  const double One = 1, Zero = 0;
#pragma omp target data use_device_ptr(Result, Left, Right)
  checkCublas(cublasDgemm(Handle, CUBLAS_OP_N, CUBLAS_OP_N, Side, Side, Side, &One, Left, Side,
                          Right, Side, &Zero, Result, Side));

  // The second region comes after the stream's work.
#pragma omp interop use(Interop) nowait depend(out : Result[0])
#pragma omp target teams distribute parallel for depend(inout : Result[0])
  for (int Cell = 0; Cell < Cells; ++Cell)
    Result[Cell] += 1;

  checkCublas(cublasDestroy(Handle));
#pragma omp interop destroy(Interop)
}

static int countWrongEntries(const double *Result) {
  int Wrong = 0;
  for (int Column = 0; Column < Side; ++Column)
    for (int Row = 0; Row < Side; ++Row) {
      double Expected = 1;
      for (int Inner = 0; Inner < Side; ++Inner)
        Expected += leftEntry(Inner * Side + Row) * rightEntry(Column * Side + Inner);
      Wrong += Result[Column * Side + Row] != Expected;
    }
  return Wrong;
}

int main(int Count, char **Arguments) {
  const int CudaFirst = Count == 2 && strcmp(Arguments[1], "cuda-first") == 0;
  require(Count == 1 || CudaFirst, "the only argument is cuda-first");
  if (CudaFirst)
    checkCuda(cudaFree(NULL));

  static double Result[Cells], Left[Cells], Right[Cells];
#pragma omp target data map(alloc : Left, Right) map(from : Result)
  computeOnDevice(Result, Left, Right);

  const int Wrong = countWrongEntries(Result);
  printf("%d of %d entries differ from the host's product\n", Wrong, Cells);
  return Wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
