// A kernel that faults stops the program before the construct, or the wait for it, returns. It is
// never run again on the host. The message names its region, and no other, whoever meets the fault.
// BUILD: %cc -Xarch_host -gline-tables-only %s -o %t
#include "check.h"
#include <assert.h>

#ifdef TEST_SPIRV
enum { KernelsLeaveMarks = 0 };
#else
enum { KernelsLeaveMarks = 1 };
#endif

static void goOn(void) { puts("went on"), fflush(stdout); }

/// The region on the next line is the one to blame.
#define CULPRIT() (printf("culprit: line %d\n", __LINE__ + 1), fflush(stdout))

// RUN: for Case in BadAddress BadAddressInOneWorker BadAddressInDeferredKernel \
// RUN:     BadAddressBeforeDeferredCopy BadAddressInNewChain BadAddressLateInChain \
// RUN:     BadAddressWhileOthersCopy BadAddressLateInLoop; do \
// RUN:   %stops %t $Case | FileCheck %s --implicit-check-not='went on' -DCASE=$Case; done
// RUN: OMP_TARGET_OFFLOAD=default %stops %t BadAddress | FileCheck %s -DCASE=BadAddress
// CHECK: culprit: line [[#LINE:]]
// CHECK: ferry: error: {{[^ ]*}}faults.c:[[#LINE]]: the target region in [[CASE]], line [[#LINE]],
// CHECK-SAME: {{^}} failed on device 0: {{(a kernel accessed|.*the device is lost.*) an illegal address}}
CASE(BadAddress) {
  const long Address = atRunTime(8);
  CULPRIT();
#pragma omp target
  *(volatile int *)Address = 1;
  goOn();
}

CASE(BadAddressInOneWorker) {
  const long Address = atRunTime(8);
  int Sum = 0;
  CULPRIT();
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 10000; ++I)
    Sum += I == 9999 ? *(volatile int *)Address : 1;
  goOn();
}

CASE(BadAddressInDeferredKernel) {
  const long Address = atRunTime(8);
  CULPRIT();
#pragma omp target nowait
  *(volatile int *)Address = 1;
#pragma omp taskwait
  goOn();
}

static int Data[100000];

CASE(BadAddressLateInLoop) {
  const long Address = atRunTime(8);
#pragma omp target enter data map(to : Data)
  printf("culprit: line %d\n", __LINE__ + 4), fflush(stdout);
  for (int Step = 0; Step < 100; ++Step) {
#pragma omp target
    ++Data[1];
#pragma omp target
    Data[0] = Step == 70 ? *(volatile int *)Address : Step;
  }
  goOn();
}

CASE(BadAddressBeforeDeferredCopy) {
  const long Address = atRunTime(8);
#pragma omp target enter data map(to : Data)
  CULPRIT();
#pragma omp target nowait depend(inout : Data)
  Data[0] = *(volatile int *)Address;
#pragma omp target update from(Data) nowait depend(inout : Data)
#pragma omp taskwait
  goOn();
}

/// Keeps the tasks on Data from starting until they have all been created, so they form one chain.
static int Created;
static void holdChain(void) {
#pragma omp target enter data map(to : Data)
#pragma omp target nowait if (0) map(Created) depend(out : Data)
  while (!__atomic_load_n(&Created, __ATOMIC_ACQUIRE))
    ;
}

static void addLink(int Index) {
#pragma omp target nowait depend(inout : Data)
  ++Data[Index];
}

static void finishChain(void) {
  addLink(0), addLink(1);
  __atomic_store_n(&Created, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
  goOn();
}

CASE(BadAddressInNewChain) {
  const long Address = atRunTime(8);
  holdChain();
  addLink(0), addLink(1);
  CULPRIT();
#pragma omp target nowait depend(inout : Data)
  Data[0] = *(volatile int *)Address;
  finishChain();
}

// Where kernels leave no marks, a region is singled out only in its first run.
CASE(BadAddressLateInChain) {
  const long Address = atRunTime(8);
  const int BadStep = KernelsLeaveMarks ? 70 : 0;
  holdChain();
  for (int Step = 0; Step < 100; ++Step) {
    addLink(Step);
    CULPRIT();
#pragma omp target teams distribute parallel for nowait depend(inout : Data) num_teams(2)
    for (int I = 0; I < 1000; ++I)
      Data[I] += Step == BadStep && I == 999 ? *(volatile int *)Address : 1;
#pragma omp target nowait depend(inout : Data)
    Data[1] += Data[2];
  }
  finishChain();
}

CASE(BadAddressWhileOthersCopy) {
  const long Address = atRunTime(8);
#pragma omp target enter data map(to : Data)
#pragma omp parallel num_threads(4)
  {
#pragma omp target update to(Data[omp_get_thread_num() : 1])
#pragma omp barrier
    while (omp_get_thread_num() != 0) {
#pragma omp target update from(Data[omp_get_thread_num() : 1])
    }
    CULPRIT();
#pragma omp target
    *(volatile int *)Address = 1;
    goOn();
    _exit(0);
  }
}

// RUN: %stops %t FailedAssertion >out; FileCheck %s <out --check-prefix=ASSERT
// RUN: grep 'Answer == 42' out
// ASSERT: culprit: line [[#LINE:]]
// ASSERT: ferry: error: {{[^ ]*}}faults.c:[[#LINE]]: the target region in FailedAssertion,
// ASSERT-SAME: failed on device 0: an assertion failed in a kernel
// ASSERT-NOT: went on
CASE(FailedAssertion) {
  const int Answer = atRunTime(41);
  CULPRIT();
#pragma omp target
  assert(Answer == 42);
  goOn();
}

// RUN: %stops %t ExhaustedMemory | FileCheck %s --check-prefix=MEMORY
// MEMORY: refused, and still working
// MEMORY: culprit: line [[#LINE:]]
// MEMORY: ferry: error: {{[^ ]*}}faults.c:[[#LINE]]: {{.*}}out of memory: cannot allocate 4 TiB on
// MEMORY-NOT: went on
CASE(ExhaustedMemory) {
  const long Bytes = 1L << 42;
  char *Huge = (char *)(1L << 45);
  const void *Block = omp_target_alloc(Bytes, 0);
  checkDevice();
  if (!Block && !Failures)
    puts("refused, and still working");
  CULPRIT();
#pragma omp target map(alloc : Huge[0 : Bytes])
  Huge[0] = 1;
  goOn();
}
