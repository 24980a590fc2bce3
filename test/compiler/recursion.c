// Only an image that may recurse asks for a larger stack.
// RUN: %gpu-ir -DCALLEE=depth %s | %opt -passes=ferry-recursion | FileCheck %s
// RUN: %gpu-ir -DCALLEE=Through %s | %opt -passes=ferry-recursion | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-recursion | not grep __ferry_may_recurse
// CHECK: @__ferry_may_recurse =
#ifndef CALLEE
#define CALLEE leaf
#endif
#pragma omp begin declare target
int leaf(int N) { return N; }
int (*Through)(int);
int depth(int N) { return N ? CALLEE(N - 1) + 1 : 0; }
#pragma omp end declare target
