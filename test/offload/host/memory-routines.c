// The omp_target_* routines. On the CPU there are two devices to copy between.
// RUN: %one-gpu FERRY_CPU_DEVICES=%cpu-devices %t
// MEMCHECK-EXPECTS: CUDA_ERROR_OUT_OF_MEMORY .* cuMemAlloc
#include "check.h"

enum { N = 1000, Bytes = N * sizeof(int) };
#define HOST omp_get_initial_device()

CASE(AllocateCopyAndFree) {
  int Data[N], *Block = omp_target_alloc(Bytes, 0);
  for (int I = 0; I < N; ++I)
    Data[I] = I;
  CHECK_EQ(omp_target_memcpy(Block, Data, Bytes, 0, 0, 0, HOST), 0);
#pragma omp target teams distribute parallel for is_device_ptr(Block)
  for (int I = 0; I < N; ++I)
    Block[I] *= -1;
  CHECK_EQ(omp_target_memcpy(Data, Block, 40, 4, 400, HOST, 0), 0);
  CHECK_EACH(N, Data[I], I >= 1 && I <= 10 ? -(99 + I) : I);
  omp_target_free(Block, 0);
}

CASE(CopiesBetweenAnyTwoDevices) {
  for (int From = 0; From <= HOST; ++From)
    for (int To = 0; To <= HOST; ++To) {
      CONTEXT("from %d to %d", From, To);
      int Sent[3] = {From, To, 7}, Got[3] = {0};
      void *Source = omp_target_alloc(sizeof Sent, From), *Copy = omp_target_alloc(64, To);
      CHECK_EQ(omp_target_memcpy(Source, Sent, sizeof Sent, 0, 0, From, HOST), 0);
      CHECK_EQ(omp_target_memcpy(Copy, Source, sizeof Sent, 5, 0, To, From), 0);
      CHECK_EQ(omp_target_memcpy(Got, Copy, sizeof Sent, 0, 5, HOST, To), 0);
      CHECK_EACH(3, Got[I], Sent[I]);
      omp_target_free(Source, From), omp_target_free(Copy, To);
    }
}

CASE(EmptyAndImpossibleAllocationsGiveNull) {
  CHECK(omp_target_alloc(0, 0) == NULL);
  CHECK(omp_target_alloc(1UL << 50, 0) == NULL);
  CHECK(omp_target_alloc(~0UL, 0) == NULL);
  omp_target_free(NULL, 0);
}

CASE(RectangularCopy) {
  int Source[4][5][6], Got[3][3][3] = {{{0}}};
  for (int I = 0; I < 120; ++I)
    Source[I / 30][I / 6 % 5][I % 6] = I;
  void *Block = omp_target_alloc(sizeof Got, 0);
  const size_t Volume[] = {2, 2, 2}, To[] = {1, 0, 1}, From[] = {2, 3, 4};
  const size_t Small[] = {3, 3, 3}, Large[] = {4, 5, 6};
  omp_target_memcpy(Block, Got, sizeof Got, 0, 0, 0, HOST);
  CHECK_EQ(omp_target_memcpy_rect(Block, Source, 4, 3, Volume, To, From, Small, Large, 0, HOST), 0);
  omp_target_memcpy(Got, Block, sizeof Got, 0, 0, HOST, 0);
  for (int X = 0; X < 3; ++X)
    for (int Y = 0; Y < 3; ++Y)
      CHECK_EACH(3, Got[X][Y][I], X && Y < 2 && I ? Source[X + 1][Y + 3][I + 3] : 0);
  CHECK(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, HOST) >= 3);
  omp_target_free(Block, 0);
}

CASE(AsynchronousCopyKeepsItsDependences) {
  int Sent[N], Got[N] = {0}, *Block = omp_target_alloc(Bytes, 0);
  omp_depend_t Order;
#pragma omp depobj(Order) depend(inout : Block)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : Block)
    for (int I = 0; I < N; ++I)
      Sent[I] = I;
    CHECK_EQ(omp_target_memcpy_async(Block, Sent, Bytes, 0, 0, 0, HOST, 1, &Order), 0);
#pragma omp target nowait depend(inout : Block) is_device_ptr(Block)
    Block[5] = -5;
    CHECK_EQ(omp_target_memcpy_async(Got, Block, Bytes, 0, 0, HOST, 0, 1, &Order), 0);
#pragma omp taskwait
    CHECK_EACH(N, Got[I], I == 5 ? -5 : I);
  }
#pragma omp depobj(Order) destroy
  omp_target_free(Block, 0);
}

CASE(AsyncCopyReturnsBeforeItsDependenceIsMet) {
  int Value = 0, Got = 0, *Block = omp_target_alloc(sizeof Value, 0);
  omp_depend_t Needs;
#pragma omp depobj(Needs) depend(in : Value)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t Event;
#pragma omp task detach(Event) depend(out : Value) shared(Value)
    Value = 5;
    omp_target_memcpy_async(Block, &Value, sizeof Value, 0, 0, 0, HOST, 1, &Needs);
    omp_fulfill_event(Event);
#pragma omp taskwait
  }
  omp_target_memcpy(&Got, Block, sizeof Got, 0, 0, HOST, 0);
  CHECK_EQ(Got, 5);
#pragma omp depobj(Needs) destroy
  omp_target_free(Block, 0);
}

CASE(Memset) {
  unsigned char Got[16], *Block = omp_target_alloc(sizeof Got, 0);
  CHECK(omp_target_memset(Block, 1, sizeof Got, 0) == Block);
  omp_target_memset(Block + 3, 200, 5, 0);
  omp_target_memcpy(Got, Block, sizeof Got, 0, 0, HOST, 0);
  CHECK_EACH(16, Got[I], I >= 3 && I < 8 ? 200 : 1);
  omp_target_free(Block, 0);
}

CASE(Association) {
  int Data[N] = {0}, Value = 0;
  char *Block = omp_target_alloc(Bytes + 16, 0);
  CHECK_EQ(omp_target_associate_ptr(Data, Block, Bytes, 16, 0), 0);
  CHECK_EQ(omp_target_associate_ptr(Data, Block, Bytes, 16, 0), 0);
  CHECK(omp_get_mapped_ptr(&Data[1], 0) == Block + 20);
#pragma omp target map(Data)
  Data[1] = 11;
#pragma omp target exit data map(delete : Data)
  CHECK_EQ(Data[1], 0);
  CHECK(isPresent(Data));
  CHECK_EQ(omp_target_disassociate_ptr(Data, 0), 0);
  CHECK(!isPresent(Data));
  omp_target_memcpy(&Value, Block, sizeof Value, 0, 20, HOST, 0);
  CHECK_EQ(Value, 11);
  omp_target_free(Block, 0);
}

CASE(EachDeviceHasItsOwnMappings) {
  int Value = 0, Number = -1;
  const int Last = omp_get_num_devices() - 1;
  CHECK_EQ(Last, !OnGpu);
#pragma omp target data map(Value) device(Last)
  {
    CHECK_EACH(Last + 1, omp_target_is_present(&Value, I), I == Last);
    CHECK_EACH(Last + 1, omp_get_mapped_ptr(&Value, I) != NULL, I == Last);
    CHECK(omp_target_is_present(&Value, HOST) && omp_get_mapped_ptr(&Value, HOST) == &Value);
  }
#pragma omp target map(Number)
  Number = omp_get_device_num();
  CHECK_EQ(Number, 0);
  CHECK(omp_target_is_accessible(&Value, sizeof Value, HOST));
}
