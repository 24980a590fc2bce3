// Threads that interleave regions, cuBLAS, graph capture, cudaHostRegister, malloc and free at
// random, and check every result. Needs a GPU. See docs/testing.md.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Threads = 4, MostBits = 23 };

#define REQUIRE(CONDITION)                                                                         \
  if (!(CONDITION))                                                                                \
  printf("line %d fails: %s\n", __LINE__, #CONDITION), fflush(stdout), _Exit(1)
#define MUST(CALL) REQUIRE((CALL) == 0)

/// An array whose elements all hold their index's low bits plus Offset.
typedef struct {
  double *Data;
  int Length;
  double Offset;
  cudaStream_t Stream;
  cublasHandle_t Blas;
} Work;

static size_t bytesOf(const Work *W) { return W->Length * sizeof(double); }

static void verify(const Work *W) {
  for (int I = 0; I < W->Length; ++I)
    REQUIRE(W->Data[I] == I % 1024 + W->Offset);
}

static void renew(Work *W, unsigned *Seed) {
  free(W->Data);
  const int Bits = rand_r(Seed) % MostBits;
  W->Length = (1 << Bits) + rand_r(Seed) % (1 << Bits);
  W->Data = malloc(bytesOf(W));
  W->Offset = rand_r(Seed) % 1000;
  for (int I = 0; I < W->Length; ++I)
    W->Data[I] = I % 1024 + W->Offset;
}

static void region(Work *W) {
  double *Data = W->Data;
  const int Length = W->Length;
#pragma omp target teams distribute parallel for map(Data[ : Length])
  for (int I = 0; I < Length; ++I)
    Data[I] += !omp_is_initial_device();
  W->Offset += 1;
}

static void blasBetweenRegions(Work *W) {
  double *Data = W->Data;
  const int Length = W->Length;
  const double Two = 2;
#pragma omp target data map(Data[ : Length])
  {
    region(W);
#pragma omp target data use_device_ptr(Data)
    MUST(cublasDscal(W->Blas, Length, &Two, Data, 1));
    MUST(cudaStreamSynchronize(W->Stream));
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Length; ++I)
      Data[I] = Data[I] / 2 + 1;
  }
  W->Offset += 1;
}

static void registered(Work *W) {
  MUST(cudaHostRegister(W->Data, bytesOf(W), cudaHostRegisterDefault));
  region(W);
  MUST(cudaHostUnregister(W->Data));
}

/// The program's own copies, through a graph that is captured while other threads offload.
static void throughGraph(Work *W) {
  char *Block = NULL;
  cudaGraph_t Graph = NULL;
  cudaGraphExec_t Runnable = NULL;
  const size_t Bytes = bytesOf(W);
  MUST(cudaMalloc((void **)&Block, 2 * Bytes));
  MUST(cudaMemcpyAsync(Block, W->Data, Bytes, cudaMemcpyDefault, W->Stream));
  region(W);
  MUST(cudaStreamBeginCapture(W->Stream, cudaStreamCaptureModeGlobal));
  MUST(cudaMemcpyAsync(Block + Bytes, Block, Bytes, cudaMemcpyDefault, W->Stream));
  for (const double Start = omp_get_wtime(); omp_get_wtime() < Start + 1e-3;)
    ;
  MUST(cudaStreamEndCapture(W->Stream, &Graph));
  MUST(cudaGraphInstantiate(&Runnable, Graph, 0));
  MUST(cudaGraphLaunch(Runnable, W->Stream));
  MUST(cudaMemcpyAsync(W->Data, Block + Bytes, Bytes, cudaMemcpyDefault, W->Stream));
  MUST(cudaStreamSynchronize(W->Stream));
  W->Offset -= 1;
  MUST(cudaGraphExecDestroy(Runnable));
  MUST(cudaGraphDestroy(Graph));
  MUST(cudaFree(Block));
}

int main(void) {
  const double Seconds = 60;
  long Steps = 0;
#pragma omp parallel num_threads(Threads) reduction(+ : Steps)
  {
    unsigned Seed = omp_get_thread_num();
    Work W = {0};
    MUST(cudaStreamCreateWithFlags(&W.Stream, cudaStreamNonBlocking));
    MUST(cublasCreate(&W.Blas));
    MUST(cublasSetStream(W.Blas, W.Stream));
    renew(&W, &Seed);
#pragma omp barrier
    for (const double Start = omp_get_wtime(); omp_get_wtime() < Start + Seconds; ++Steps) {
      static void (*const Cuda[])(Work *) = {blasBetweenRegions, registered, throughGraph};
      const int Choice = rand_r(&Seed) % 8;
      if (Choice < 3) {
        // A capture forbids the program's own calls on other threads, though not its regions.
#pragma omp critical
        Cuda[Choice](&W);
      } else if (Choice < 5) {
        renew(&W, &Seed);
      } else {
        region(&W);
      }
      verify(&W);
    }
    free(W.Data);
  }
  printf("ok: %ld steps\n", Steps);
}
