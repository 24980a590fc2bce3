// Naming devices, pausing them, and asking what they can reach.
// RUN: %one-gpu FERRY_CPU_DEVICES=%cpu-devices %t
#include "check.h"

enum { N = 1000 };
#define HOST omp_get_initial_device()

CASE(UidsLeadBackToTheirDevices) {
  CHECK_EACH(HOST + 1, omp_get_device_from_uid(omp_get_uid_from_device(I)), I);
#ifdef TEST_SPIRV
  CHECK(!strncmp(omp_get_uid_from_device(0), "ZE-", 3));
#else
  CHECK(!strncmp(omp_get_uid_from_device(0), OnGpu ? "GPU-" : "CPU-", 4));
#endif
  CHECK(!strcmp(omp_get_uid_from_device(-1), omp_get_uid_from_device(HOST)));
  CHECK(!omp_get_uid_from_device(HOST + 1) && !omp_get_uid_from_device(omp_invalid_device));
  CHECK_EQ(omp_get_device_from_uid("none such"), omp_invalid_device);
  CHECK_EQ(omp_get_device_from_uid(NULL), omp_invalid_device);
}

static void incrementInPlace(int *Value) {
#pragma omp target is_device_ptr(Value)
  ++*Value;
}

CASE(WhatIsAccessibleCanBeUsed) {
  int Plain = 1, *Pinned = omp_alloc(sizeof(int), llvm_omp_target_host_mem_alloc),
      *Managed = omp_alloc(sizeof(int), llvm_omp_target_shared_mem_alloc);
  CHECK(omp_target_is_accessible(Pinned, sizeof(int), 0));
  CHECK(omp_target_is_accessible(Managed, sizeof(int), 0));
  CHECK(!omp_target_is_accessible(NULL, 1, 0));
  if (omp_target_is_accessible(&Plain, sizeof Plain, 0)) {
    incrementInPlace(&Plain);
    CHECK_EQ(Plain, 2);
  } else {
    CHECK(OnGpu);
  }
  omp_free(Pinned, llvm_omp_target_host_mem_alloc);
  omp_free(Managed, llvm_omp_target_shared_mem_alloc);
}

CASE(AsynchronousMemsetKeepsItsDependences) {
  char Got[N], *Block = omp_target_alloc(N, 0);
  omp_depend_t Order;
#pragma omp depobj(Order) depend(inout : Block)
#pragma omp target nowait depend(out : Block) is_device_ptr(Block)
  for (int I = 0; I < N; ++I)
    Block[I] = 1;
  CHECK(omp_target_memset_async(Block, 7, N / 2, 0, 1, &Order) == Block);
#pragma omp target depend(in : Block) is_device_ptr(Block) map(from : Got)
  for (int I = 0; I < N; ++I)
    Got[I] = Block[I];
  CHECK_EACH(N, Got[I], I < N / 2 ? 7 : 1);
#pragma omp depobj(Order) destroy
  omp_target_free(Block, 0);
}

static int sumOnDevice(const int *Data) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += Data[I];
  return Sum;
}

CASE(PausesKeepMappedData) {
  int Data[N];
  for (int I = 0; I < N; ++I)
    Data[I] = 2;
#pragma omp target data map(to : Data)
  {
    memset(Data, 0, sizeof Data);
    CHECK_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
    CHECK_EQ(sumOnDevice(Data), 2 * N);
    CHECK_EQ(omp_pause_resource(omp_pause_hard, 0), 0);
    CHECK_EQ(sumOnDevice(Data), 2 * N);
    CHECK_EQ(omp_pause_resource_all(omp_pause_soft), 0);
    CHECK_EQ(sumOnDevice(Data), 2 * N);
    int Threads = 0; // libomp refuses a second pause until a parallel region has ended the first.
#pragma omp parallel num_threads(2)
    add(&Threads, 1);
    CHECK_EQ(Threads, 2);
    CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
    CHECK_EQ(sumOnDevice(Data), 2 * N);
  }
  CHECK(omp_pause_resource(omp_pause_soft, HOST + 1) != 0);
  CHECK(omp_pause_resource(omp_pause_stop_tool, 0) != 0);
}
