// A program whose work on the device is known exactly. views.py has the ledger, by these @marks.
//
//   known [SCENE]    the other scenes follow `everything`
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void __tgt_set_info_flag(uint32_t Bits);

enum { Long = 400000, Short = 2500, Steps = 20 };

// Large moves in several copies, the next three in one, and Sum inside its kernel's launch.
static double Large[Long], First[Short], Second[Short], Result[Short];

static void regions(void) {
  double Sum = 0;
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target teams distribute parallel for num_teams(4) reduction(+ : Sum) // @sum
    for (int I = 0; I < Short; ++I)
      Sum += Large[I];
  }
#pragma omp target map(to : First, Second) map(from : Result) // @packed
  for (int I = 0; I < Short; ++I)
    Result[I] = First[I] + Second[I];

  struct {
    int In, Also, Out;
  } Pair = {1, 2, 0};
#pragma omp target map(to : Pair.In, Pair.Also) map(from : Pair.Out) // @members
  Pair.Out = Pair.In + Pair.Also;
}

static void deferred(void) {
  for (int Step = 0; Step < Steps; ++Step) {
#pragma omp target nowait depend(inout : Large) // @chain
    Large[0] += 1;
  }
#pragma omp target update from(Large[8 : 4]) nowait depend(in : Large) // @part
#pragma omp taskwait
}

static void routines(void) {
  int Device = omp_get_default_device(), Host = omp_get_initial_device();
  char *Block = omp_target_alloc(200, Device), Local[200] = {0};
  omp_target_memcpy(Block, Local, 96, 0, 0, Device, Host);
  omp_target_memcpy(Block, Block, 40, 100, 0, Device, Device);
  omp_target_memcpy_async(Local, Block, 56, 0, 0, Host, Device, 0, NULL);
  size_t Volume[] = {3, 5}, Corner[] = {1, 1}, Shape[] = {10, 20};
  omp_target_memcpy_rect(Block, Local, 1, 2, Volume, Corner, Corner, Shape, Shape, Device, Host);
  omp_target_associate_ptr(Local, Block, 200, 0, Device);
  omp_target_disassociate_ptr(Local, Device);
  omp_target_free(Block, Device);
}

static void everything(void) {
#pragma omp target data map(to : Large) // @data
  {
    regions();
    double (*Rows)[100] = (double (*)[100])Large;
#pragma omp target update to(Rows[0 : 6 : 2][10 : 5]) // @gaps
    deferred();
  }
  routines();
}

static void touch(int Device) {
  int Value = 0;
#pragma omp target map(Value) device(Device) // @touch
  ++Value;
}

static void threads(void) {
#pragma omp parallel num_threads(3)
  for (int Device = 0; Device < omp_get_num_devices(); ++Device)
    for (int Round = 0; Round < 50; ++Round)
      touch(Device);
}

static void switching(void) {
  touch(0);
  __tgt_set_info_flag(0x10);
  touch(0);
  __tgt_set_info_flag(0);
  touch(0);
}

static void failing(void) {
#pragma omp target enter data map(to : First[0 : 10])
  touch(0);
#pragma omp target update to(First[5 : 10])
}

static void forking(void) {
  touch(0);
  if (fork() == 0)
    exit(0);
  wait(NULL);
}

static void touchAtExit(void) { touch(0); }
static void late(void) {
  atexit(touchAtExit);
  touch(0);
}

static void unmapped(void) {
  double *Pointer = First;
#pragma omp target map(Pointer[ : 0])
  if (!Pointer)
    __builtin_trap();
}

static void odd(void);

int main(int Count, char **Arguments) {
  const struct {
    const char *Name;
    void (*Run)(void);
  } Scenes[] = {{"everything", everything}, {"threads", threads}, {"switching", switching},
                {"failing", failing},       {"forking", forking}, {"late", late},
                {"unmapped", unmapped},     {"odd", odd}};
  for (size_t Index = 0; Index < sizeof Scenes / sizeof *Scenes; ++Index)
    if (strcmp(Scenes[Index].Name, Count > 1 ? Arguments[1] : "everything") == 0) {
      Scenes[Index].Run();
      return 0;
    }
  return 2;
}

#line 1 "<\"é\">.c"
static void odd(void) {
#pragma omp target enter data map(to : First[0 : sizeof "\t<ü>"])
}
