/// \file
/// Named cases and checks for the compile-and-run tests, in C and C++. Supplies main().
///
/// A failed check prints what it got and expected, and the case goes on. The cases run in a child
/// process, which is started again after one that crashes or hangs, so a single run reports on all.
/// `program NAME` runs that case alone, in the process itself.
#ifndef FERRY_TEST_CHECK_H
#define FERRY_TEST_CHECK_H

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef TEST_GPU
enum { OnGpu = 1 };
#else
enum { OnGpu = 0 };
#endif

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#define COUNT(Array) ((int)(sizeof(Array) / sizeof *(Array)))

static struct {
  const char *Name;
  void (*Run)(void);
} Cases[256];
static int CaseCount, CurrentCase, Failures, FailuresInCase;
static char Context[128];

#define CASE(Case)                                                                                 \
  static void Case(void);                                                                          \
  __attribute__((constructor)) static void add##Case(void) {                                       \
    Cases[CaseCount].Name = #Case;                                                                 \
    Cases[CaseCount++].Run = Case;                                                                 \
  }                                                                                                \
  static void Case(void)

/// Names the parameters under test, for the failures that follow in this case.
#define CONTEXT(...) snprintf(Context, sizeof Context, __VA_ARGS__)

__attribute__((noinline, format(printf, 2, 3))) static void fail(int Line, const char *Format,
                                                                 ...) {
  __atomic_add_fetch(&Failures, 1, __ATOMIC_RELAXED);
  if (__atomic_add_fetch(&FailuresInCase, 1, __ATOMIC_RELAXED) > 4)
    return;
  char Detail[256];
  va_list Arguments;
  va_start(Arguments, Format);
  vsnprintf(Detail, sizeof Detail, Format, Arguments);
  va_end(Arguments);
  fprintf(stderr, "FAIL %s:%d [%s] %s\n", Cases[CurrentCase].Name, Line, Context, Detail);
}

// A long double holds every 64-bit integer and every double exactly.
__attribute__((noinline)) static inline void checkRange(int Line, const char *What, long double Got,
                                                        long double Low, long double High) {
  if (Got >= Low && Got <= High)
    return;
  if (Low == High)
    fail(Line, "%s: got %.20Lg, expected %.20Lg", What, Got, Low);
  else
    fail(Line, "%s: got %.20Lg, expected %.20Lg to %.20Lg", What, Got, Low, High);
}

#define CHECK(Condition) ((Condition) ? (void)0 : fail(__LINE__, "not true: %s", #Condition))
#define CHECK_IN(Got, Low, High) checkRange(__LINE__, #Got, Got, Low, High)
#define CHECK_EQ(Got, Expected) CHECK_IN(Got, Expected, Expected)
#define CHECK_NEAR(Got, Expected, Error) CHECK_IN(Got, (Expected) - (Error), (Expected) + (Error))

/// Compares two expressions of I, for I from 0 to Count - 1.
#define CHECK_EACH(Count, Got, Expected)                                                           \
  do {                                                                                             \
    long Wrong = 0, FirstWrong = 0;                                                                \
    _Pragma("clang loop vectorize(disable) unroll(disable)") for (long I = (Count); I-- > 0;) {    \
      if ((Got) != (Expected))                                                                     \
        ++Wrong, FirstWrong = I;                                                                   \
    }                                                                                              \
    long I = FirstWrong;                                                                           \
    if (Wrong)                                                                                     \
      fail(__LINE__, "%s: got %.17g, expected %.17g at I = %ld; %ld of %ld wrong", #Got,           \
           (double)(Got), (double)(Expected), I, Wrong, (long)(Count));                            \
  } while (0)

static inline int isEmulated(void) { return getenv("GPU_EMULATOR") != NULL; }

/// Ends a case that the GPU emulator cannot run.
#define SKIP_ON_EMULATOR(Reason)                                                                   \
  if (isEmulated())                                                                                \
  return (void)fprintf(stderr, "SKIP %s: %s\n", __func__, Reason)

/// Value, hidden from the optimiser.
static inline long atRunTime(long Value) {
  volatile long Hidden = Value;
  return Hidden;
}

/// Adds atomically, on any device.
static inline void add(int *Counter, int Amount) {
  __atomic_fetch_add(Counter, Amount, __ATOMIC_RELAXED);
}

static inline int isPresent(const void *Item) {
  return omp_target_is_present(Item, omp_get_default_device());
}

/// With this proof, and offload mandatory, no region of a case can pass on the host.
static void checkDevice(void) {
  int OnHost = 1, RanOnGpu = 0;
#pragma omp target map(tofrom : OnHost, RanOnGpu)
  {
    OnHost = omp_is_initial_device();
#if defined(__NVPTX__) || defined(__SPIRV__)
    RanOnGpu = 1;
#else
    RanOnGpu = 0;
#endif
  }
  CHECK_EQ(OnHost, 0);
  CHECK_EQ(RanOnGpu, OnGpu);
}

static void runCase(int Index) {
  CurrentCase = Index;
  FailuresInCase = Context[0] = 0;
  Cases[Index].Run();
}

/// The child: writes a byte to Progress after each case.
static int runCasesFrom(int First, int Progress) {
  const char *Setting = getenv("CHECK_CASE_SECONDS");
  const unsigned Seconds = Setting ? atoi(Setting) : 0;
  alarm(3 * Seconds);
  checkDevice();
  for (int Index = First; Index < CaseCount; ++Index) {
    alarm(Seconds);
    runCase(Index);
    if (write(Progress, "", 1) != 1)
      return 1;
  }
  return Failures != 0;
}

/// Runs a child from case *Next on, and leaves *Next at the first case that it did not finish.
static int runChild(const char *Program, int *Next) {
  int Pipe[2], Status = 0;
  if (pipe(Pipe) != 0)
    abort();
  char First[16], Progress[16], Byte;
  snprintf(First, sizeof First, "%d", *Next);
  snprintf(Progress, sizeof Progress, "%d", Pipe[1]);
  const pid_t Child = fork();
  if (Child == 0)
    _exit(execl("/proc/self/exe", Program, First, Progress, (char *)0));
  close(Pipe[1]);
  while (read(Pipe[0], &Byte, 1) == 1)
    ++*Next;
  close(Pipe[0]);
  return Child > 0 && waitpid(Child, &Status, 0) == Child ? Status : -1;
}

static int runAllCases(const char *Program) {
  int Failed = 0;
  for (int Next = 0; Next < CaseCount; ++Next) {
    const int Status = runChild(Program, &Next);
    const char *Where = Next < CaseCount ? Cases[Next].Name : "(at exit)";
    if (WIFSIGNALED(Status))
      fprintf(stderr, "FAIL %s: %s\n", Where, strsignal(WTERMSIG(Status)));
    else if (Next < CaseCount)
      fprintf(stderr, "FAIL %s: the program exited with %d\n", Where, WEXITSTATUS(Status));
    Failed |= Status != 0 || Next < CaseCount;
  }
  return Failed;
}

int main(int Count, char **Arguments) {
  if (Count == 1)
    return runAllCases(Arguments[0]);
  if (Count == 3)
    return runCasesFrom(atoi(Arguments[1]), atoi(Arguments[2]));
  for (int Index = 0; Index < CaseCount; ++Index) {
    if (strcmp(Cases[Index].Name, Arguments[1]) == 0) {
      runCase(Index);
      checkDevice();
      return Failures != 0;
    }
  }
  fprintf(stderr, "no case is named %s\n", Arguments[1]);
  return 2;
}

#endif // FERRY_TEST_CHECK_H
