// `async` and `wait`.
// REQUIRES: clang22
// BUILD: %cc -acc %s -o %t
// RUN: %t
#include "check.h"
#include <openacc.h>

enum { N = 20000 };

static int A[N], B[N];

static void fill(int *Values, int Value) {
  for (int I = 0; I < N; ++I)
    Values[I] = Value;
}

CASE(AQueueKeepsItsOrderAndTakesValuesWhenTheyAreMet) {
  fill(A, 1);
#pragma acc enter data copyin(A) async(1)
  for (int Round = 0; Round < 5; ++Round) {
    const int Given[] = {Round};
#pragma acc parallel loop present(A) async(1) firstprivate(Given)
    for (int I = 0; I < 50; ++I)
      A[I] = A[I] * 2 + Round + Given[0];
  }
#pragma acc exit data copyout(A) async(1)
#pragma acc wait(1)
  CHECK(acc_async_test(1) && !acc_is_present(A, 1));
  CHECK_EACH(N, A[I], I < 50 ? 84 : 1);
}

CASE(QueuesWaitForEachOther) {
  fill(A, 1), fill(B, 0);
#pragma acc data copyin(A) create(B) async(1)
  {
#pragma acc kernels async(1)
    for (int I = 0; I < 50; ++I)
      A[I] += I;
#pragma acc parallel loop async(2) wait(1)
    for (int I = 0; I < 50; ++I)
      B[I] = A[49 - I];
#pragma acc wait(queues : 2) async
#pragma acc update self(B[0 : 50]) async
    acc_wait_async(acc_async_noval, 1);
  }
#pragma acc wait(devnum : acc_get_device_num(acc_get_device_type()) : 1)
  CHECK(acc_async_test_all() && !acc_is_present(B, 1));
  CHECK_EACH(N, B[I], I < 50 ? 50 - I : 0);
}

CASE(PresenceChangesWhenTheDirectiveIsMet) {
  fill(A, 1);
#pragma acc enter data copyin(A) async(1)
  CHECK(acc_is_present(A, sizeof A));
#pragma acc exit data delete(A) async(1)
  A[3] = 8;
#pragma acc enter data copyin(A) async(2)
#pragma acc serial present(A) wait(2)
  A[4] = A[3];
#pragma acc update self(A[4 : 1])
#pragma acc exit data delete(A) async(3)
  CHECK(A[4] == 8 && !acc_is_present(A, 1));
}

static void scaleByLocalTable(int Factor) {
  int Table[1] = {Factor};
#pragma acc parallel loop present(A) async
  for (int I = 0; I < 50; ++I)
    A[I] *= Table[0];
}

CASE(NothingIsLostForWantOfAWait) {
  fill(A, 1);
#pragma acc set default_async(6)
#pragma acc data copy(A)
  for (int Factor = 2; Factor < 5; ++Factor) {
    scaleByLocalTable(Factor);
#pragma acc serial async
    ++A[60];
  }
  CHECK(acc_get_default_async() == 6 && A[60] == 4);
  CHECK_EACH(50, A[I], 24);
}

// The CPU device's kernels can reach the host's memory, and so can wait for it.
CASE(QueuesOverlapWithTheHostAndEachOther) {
  if (OnGpu)
    return (void)fprintf(stderr, "SKIP %s: a kernel here cannot see the host's flags\n", __func__);
  int Flags[2] = {0}, *Flag = Flags;
  fill(A, 1);
#pragma acc enter data copyin(A)
#pragma acc serial deviceptr(Flag) async(1)
  while (!__atomic_load_n(&Flag[1], __ATOMIC_ACQUIRE))
    A[0] = 2;
#pragma acc serial async(1)
  A[0] = 3;
  acc_update_self_async(A, sizeof A, 1);
#pragma acc serial deviceptr(Flag) async(2)
  __atomic_store_n(&Flag[0], 1, __ATOMIC_RELEASE);
#pragma acc wait(2)
  CHECK(Flags[0] && !acc_async_test(1) && A[0] == 1);
  __atomic_store_n(&Flags[1], 1, __ATOMIC_RELEASE);
#pragma acc wait
  CHECK_EQ(A[0], 3);
#pragma acc exit data delete(A)
}

CASE(DevicesAreChosenAndShutDown) {
  const acc_device_t Type = acc_get_device_type();
  int OnHost = 0;
#pragma acc set device_type(host)
#pragma acc serial copy(OnHost)
  OnHost = acc_on_device(acc_device_host);
  acc_set_device_type(Type);
#pragma acc set device_num(0)
#pragma acc init
#pragma acc enter data create(A)
#pragma acc shutdown if (atRunTime(0))
  CHECK(OnHost && acc_is_present(A, 1));
#pragma acc shutdown
  CHECK(!acc_is_present(A, 1));
}
