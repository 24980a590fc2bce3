// Which loops over the grid run in batches whose loads come first. The third trait holds the flags.
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o %t.ll
// RUN: sed -nE 's/.*_([a-zA-Z]+)_l[0-9]+_ferry_traits = [^[]*\[[^[]*\[i32 [0-9]+, i32 [0-9]+, i32 ([0-9]+).*/\1 \2/p' %t.ll \
// RUN:   | awk '{ print $1, int($2 / 1024) % 2 ? "yes" : "no" }' | FileCheck %s
// RUN: sed -n '/^define.*_copies_l[0-9]*(/,/^}/p' %t.ll | grep -oE '(load|store) float' \
// RUN:   | uniq -c | FileCheck %s --check-prefix=ORDER
// RUN: %gpu-ir %s -O0 | %plan | not grep 'batches: yes'
#include <omp.h>

#define EIGHT(X)                                                                                   \
  ((((((((X) * (X) + 1) / (X) + 2) / (X) + 3) / (X) + 4) / (X) + 5) / (X) + 6) / (X) + 7)
#define THREE(AT) ((AT)[0] + (AT)[1] + (AT)[2])
#pragma omp begin declare target
float elsewhere(float);
#pragma omp end declare target

// ORDER: 4 load
// ORDER-NEXT: 4 store
// CHECK: copies yes
void copies(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = From[I];
}

// CHECK: inPlace yes
void inPlace(float *To, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] *= 2;
}

// CHECK: throughRow yes
void throughRow(float *To, const float **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = Rows[1][I];
}

// CHECK: fills no
void fills(float *To, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = 2;
}

// CHECK: loadsAfterStoring no
void loadsAfterStoring(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = 2, To[I + N] = From[I];
}

// CHECK: branches no
void branches(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    if (From[I] > 0)
      To[I] = 2;
}

// CHECK: isVolatile no
void isVolatile(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    ((volatile float *)To)[I] = From[I];
}

// CHECK: calls no
void calls(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = elsewhere(From[I]);
}

// CHECK: isLong no
void isLong(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = EIGHT(From[I]) + EIGHT(From[I + 1]) + EIGHT(From[I + 2]) + EIGHT(From[I + 3]);
}

// CHECK: loadsMuch no
void loadsMuch(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[I] = THREE(From + I) + THREE(From + I + 3) + THREE(From + I + 6);
}

// CHECK: loops no
void loops(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      To[I] += From[J];
}

// CHECK: asksForItsNumber no
void asksForItsNumber(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    To[omp_get_thread_num()] += From[I];
}

// CHECK: hasOwnMemory no
void hasOwnMemory(float *To, int N) {
  float Own[64] = {0};
#pragma omp target teams distribute parallel for firstprivate(Own)
  for (int I = 0; I < N; ++I)
    To[I] = Own[(I + 1) & 63], Own[I & 63] = 1;
}

// CHECK: collapses no
void collapses(float *To, const float *From, int N) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      To[I * N + J] = From[J];
}

// CHECK: reduces no
void reduces(float *To, const float *From, int N, int Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    To[I] = From[I], Sum += I;
}
