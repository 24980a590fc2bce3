// What OpenACC keeps apart from OpenMP: its references, and each thread's device.
// RUN: %t
#include "check.h"

#include <openacc.h>

CASE(FinalizeLeavesAStructuredMapping) {
  int Data[4] = {1};
#pragma omp target data map(Data)
  {
    acc_copyin(Data, sizeof Data);
    acc_copyin(Data, sizeof Data);
    acc_delete_finalize(Data, sizeof Data);
#pragma omp target map(alloc : Data)
    Data[0] = 2;
  }
  CHECK_EQ(Data[0], 2);
  CHECK(!isPresent(Data));
}

CASE(ExitsDropOnlyDynamicReferences) {
  int Data[4] = {1};
#pragma omp target data map(to : Data) if (atRunTime(1))
  {
    Data[0] = 2;
    acc_copyout(Data, sizeof Data);
    acc_delete_finalize(Data, sizeof Data);
    CHECK(isPresent(Data) && Data[0] == 2);
#pragma omp target enter data map(to : Data)
#pragma omp target enter data map(to : Data)
    acc_copyout_finalize(Data, sizeof Data);
    CHECK(isPresent(Data) && Data[0] == 2);
#pragma omp target enter data map(to : Data)
  }
  acc_copyout(Data, sizeof Data);
  CHECK(!isPresent(Data) && Data[0] == 1);
}

CASE(ShutdownDropsOnlyOpenAccsData) {
  int Own[4], Others[4];
  acc_create(Own, sizeof Own);
  acc_create(Own, sizeof Own);
#pragma omp target data map(alloc : Others)
  {
    acc_create(Others, sizeof Others);
    acc_shutdown(acc_device_not_host);
    CHECK(!isPresent(Own) && isPresent(Others));
  }
  CHECK(!isPresent(Others));
}

CASE(AThreadKeepsItsDevice) {
  acc_device_t Types[2];
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1)
    acc_set_device_type(acc_device_host);
#pragma omp parallel num_threads(2)
  {
    Types[omp_get_thread_num()] = acc_get_device_type();
    omp_set_default_device(0);
    CHECK(acc_get_device_type() != acc_device_host);
  }
  CHECK(Types[0] != acc_device_host && Types[1] == acc_device_host);
}
