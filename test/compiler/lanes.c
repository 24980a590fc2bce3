// Which `simd` loops a warp shares. Only a kernel named shares... must get such a twin.
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o %t.ll
// RUN: sed -nE 's/^define.*_([a-zA-Z]+)_l[0-9]+_lanes\(.*/\1/p' %t.ll | sort | xargs \
// RUN:   | grep -x 'sharesCopy sharesSum'
// RUN: sed -n '/^define.*_sharesSum_l[0-9]*_lanes(/,/^}/p' %t.ll | FileCheck %s
// RUN: ferry-cc -O2 -Minfo --offload-arch=sm_90 --ferry-code=ptx -shared -fPIC %s -o %t 2>&1 \
// RUN:   | grep -c "gets a warp for its 'simd' loops" | grep -x 2
// CHECK-DAG: sreg.laneid
// CHECK-DAG: shfl.sync.down
#include <omp.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ROWS(...)                                                                                  \
  PRAGMA(omp target teams distribute __VA_ARGS__)                                                  \
  for (int I = 0; I < N; ++I)
#define SIMD(LENGTH, ...)                                                                          \
  PRAGMA(omp simd __VA_ARGS__)                                                                     \
  for (int K = 0; K < (LENGTH); ++K)
#define AT(ARRAY) (ARRAY)[I * M + K]

void sharesSum(float *A, float *B, int N, int M) {
  ROWS(parallel for) {
    float Sum = 0;
    SIMD(M, reduction(+ : Sum)) Sum += AT(B) * A[K];
    A[M + I] += Sum;
  }
}
void sharesCopy(float *A, float *B, int N, int M) { ROWS() SIMD(M) AT(A) = AT(B) + 1; }

void isShort(float *A, float *B, int N, int M) { ROWS() SIMD(M & 7) AT(A) = AT(B) + 1; }
void hasSafeLength(float *A, int N, int M) { ROWS() SIMD(M, safelen(4)) AT(A + 4) += AT(A); }
void walksAcross(float *A, float *B, int N, int M) { ROWS() SIMD(M) A[K * N + I] += B[K]; }
void storesSometimes(float *A, int N, int M) { ROWS() SIMD(M) if (AT(A) < 0) AT(A) = 0; }
void asksItsTeam(float *A, int N, int M) { ROWS() SIMD(M) AT(A) += omp_get_team_num(); }
void hasLimit(float *A, int N, int M) { ROWS(parallel for thread_limit(64)) SIMD(M) AT(A) += 1;
}

void updatesAtomically(float *A, int N, int M) {
  ROWS() {
    SIMD(M) AT(A + 1) += 1;
#pragma omp atomic
    A[0] += 1;
  }
}

void handsOnLastValue(float *A, int N, int M) {
  ROWS() {
    float Last = 0;
    SIMD(M, lastprivate(Last)) Last = AT(A) += 1;
    A[-I - 1] = Last;
  }
}

void hasPrivateArray(float *A, int N, int M) {
  ROWS() {
    float Own[999];
    SIMD(M) Own[K] = AT(A) + 1;
    A[I * M] = Own[N];
  }
}

void hasSerialLoopToo(float *A, int N, int M) {
  ROWS() {
    SIMD(M) AT(A) += 1;
    for (int K = 1; K < M; ++K)
      AT(A) *= AT(A - 1);
  }
}
