// A short loop that only loads, with a step of run-time size, is unrolled.
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o - \
// RUN:   | grep -E '^define|load float' | FileCheck %s
#pragma omp begin declare target
float elsewhere(float);

// CHECK-LABEL: @sums(
// CHECK-COUNT-5: load float
float sums(const float *From, int First, int Length, int Step) {
  float Sum = 0;
  for (int I = First; I < Length; I += Step)
    Sum += From[I];
  return Sum;
}

// CHECK-LABEL: @stores(
// CHECK-NEXT: load float
// CHECK-NOT: load float
void stores(float *To, const float *From, int First, int Length, int Step) {
  for (int I = First; I < Length; I += Step)
    To[I] = From[I];
}

// CHECK-LABEL: @calls(
// CHECK-NEXT: load float
// CHECK-NOT: load float
float calls(const float *From, int First, int Length, int Step) {
  float Sum = 0;
  for (int I = First; I < Length; I += Step)
    Sum += elsewhere(From[I]);
  return Sum;
}

// CHECK-LABEL: @forbidden(
// CHECK-NEXT: load float
// CHECK-NOT: load float
float forbidden(const float *From, int First, int Length, int Step) {
  float Sum = 0;
#pragma nounroll
  for (int I = First; I < Length; I += Step)
    Sum += From[I];
  return Sum;
}
#pragma omp end declare target
