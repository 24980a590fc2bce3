// Only a kernel in which no iteration can take long may be timed by its last team. All of them are
// timed, and give the right answer, with more teams than can count each other.
// REQUIRES: gpu && !spirv
// BUILD: %cc %s -o %t && %cc -g %s -S -emit-llvm --offload-device-only -o device.ll
// BUILD: sed -nE 's/.*_([a-z]+)_l[0-9]+_ferry_traits = .*\[(i32 [0-9]+, ){2}i32 ([0-9]+),.*/\1 \3/p' \
// BUILD:   device.ll | while read -r name flags; do echo "$name $((flags >> 6 & 1))"; done | \
// BUILD:   sort | FileCheck %s --match-full-lines
// RUN: LIBOMPTARGET_PLUGIN_PROFILE=T,usec %t 2>&1 | FileCheck %s --check-prefix=TABLE
// CHECK: calling 1
// CHECK-NEXT: collapsed 1
// CHECK-NEXT: looping 0
// CHECK-NEXT: plain 1
// CHECK-NEXT: recursive 0
// TABLE-COUNT-5: {{^Kernel [0-4] +:( +[0-9.]+){8} +3(\.00)?$}}
#include <math.h>

enum { Side = 1088, N = Side * Side, Rounds = 3 };
static float Data[N];

static float plusOne(float Value) { return fabsf(Value) + 1; }
static int depth(int Value) { return Value < 2 ? 1 : depth(Value - 1) * depth(Value - 2); }

static void plain(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Data[I] += 1;
}

static void collapsed(void) {
#pragma omp target teams distribute parallel for collapse(2) num_teams(8192)
  for (int Row = 0; Row < Side; ++Row)
    for (int Column = 0; Column < Side; ++Column)
      Data[(Row * Side) + Column] += 1;
}

static void calling(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Data[I] = plusOne(Data[I]);
}

static void looping(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    for (int Step = 0; Step <= I % 4; ++Step)
      Data[I] += (float)(Step == 0);
}

static void recursive(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    Data[I] += (float)depth(I % 4);
}

int main(void) {
#pragma omp target data map(Data)
  for (int Round = 0; Round < Rounds; ++Round) {
    plain();
    collapsed();
    calling();
    looping();
    recursive();
  }
  int Wrong = 0;
  for (int I = 0; I < N; ++I)
    Wrong |= Data[I] != 5 * Rounds;
  return Wrong;
}
