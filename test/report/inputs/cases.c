// usage: cases CASE [mended]
//
// Each fault is a function with a mended twin. A comment "AT" marks the line that is to blame.
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Count = 1024, Steps = 5 };
static double In[Count], Out[Count];
static int Mended;

#pragma omp begin declare target
static void spin(double Seconds) {
  for (double Start = omp_get_wtime(); omp_get_wtime() - Start < Seconds;)
    ;
}
#pragma omp end declare target

static void accumulate(void) {
#pragma omp target teams distribute parallel for map(to : In) map(tofrom : Out) // AT accumulate
  for (int I = 0; I < Count; ++I)
    Out[I] += In[I] + 1;
}

static void known(void) {
  for (int Step = 0; Step < Steps; ++Step)
    accumulate();
  printf("%g\n", Out[0]);
}

static void sentAgain(void) {
#pragma omp target data map(to : In) map(tofrom : Out)
  for (int Step = 0; Step < Steps; ++Step) {
    accumulate();
    In[0] += Mended;
#pragma omp target update to(In) // AT sentAgain
    accumulate();
  }
}

static void fetchedAgain(void) {
#pragma omp target data map(to : In, Out)
  for (int Step = 0; Step < Steps; ++Step) {
    if (Mended || Step == 0)
      accumulate();
#pragma omp target update from(Out) // AT fetchedAgain
  }
}

static void cameBack(void) {
  if (Mended)
    return accumulate();
#pragma omp target teams distribute parallel for // AT cameBack
  for (int I = 0; I < Count; ++I)
    Out[I] += In[I] + 1;
}

static void sentBack(void) {
#pragma omp target data map(tofrom : Out) if (Mended)
  known();
}

static void mappedAgain(void) {
#pragma omp target data map(to : In) map(tofrom : Out) if (Mended)
  known();
}

static void allocatedAgain(void) {
  for (int Round = 0; Round < (Mended ? 1 : Steps); ++Round) {
    char *Scratch = omp_target_alloc(Count, 0);
#pragma omp target is_device_ptr(Scratch)
    Scratch[0] = 1;
    omp_target_free(Scratch, 0);
  }
}

static void overwritten(void) {
#pragma omp target enter data map(alloc : In) if (Mended)
#pragma omp target enter data map(to : In) // AT overwritten
  In[0] = 1;
#pragma omp target update to(In)
  accumulate();
}

static void sentLast(void) {
#pragma omp target enter data map(to : In)
  accumulate();
#pragma omp target update to(In) if (!Mended) // AT sentLast
}

static void neverUsed(void) {
#pragma omp target data map(alloc : In) // AT neverUsed
  if (Mended)
    accumulate();
  accumulate();
}

// Another library may work on data whose address it was given.
static void lent(void) {
  double *Data = In;
#pragma omp target data map(to : Data[ : Count]) use_device_ptr(Data)
  printf("%d\n", Data != In);
}

static void oneTeam(void) {
  const int Teams = Mended ? 2 : 1;
#pragma omp target teams distribute num_teams(Teams) // AT oneTeam
  for (int Half = 0; Half < 2; ++Half)
    spin(0.002);
}

static void tinyKernels(void) {
  const int Launches = Mended ? 1 : Count;
#pragma omp target data map(tofrom : Out)
  for (int Launch = 0; Launch < Launches; ++Launch)
#pragma omp target // AT tinyKernels
    for (int I = Launch; I < Count; I += Launches)
      Out[I] += 1;
}

static void hostBetween(void) {
  for (int Round = 0; Round < (Mended ? 1 : 2); ++Round) {
#pragma omp target // AT hostBetween
    spin(Mended ? 0.2 : 0);
    if (!Mended && Round == 0)
      usleep(500000);
  }
}

static void deferredBetween(void) {
  for (int Round = 0; Round < 2; ++Round) {
#pragma omp target nowait
    spin(0);
#pragma omp taskwait
    if (Round == 0)
      usleep(300000);
  }
}

static void mostlyKernels(void) {
  for (int Step = 0; Step < 2; ++Step)
    accumulate();
#pragma omp target teams num_teams(2)
  spin(0.5);
}

static void hostBefore(void) {
  if (!Mended)
    sleep(1);
#pragma omp target
  spin(Mended ? 1 : 0);
}

static void killed(void) {
  known();
  raise(SIGKILL);
}

static void crashed(void) {
  known();
  abort();
}

static void busError(void) {
  known();
  raise(SIGBUS);
}

static void failed(void) {
  known();
#pragma omp target update to(present : In)
}

static void exitsWithSeven(void) {
  known();
  exit(7);
}

// Ends only by a signal.
static void waits(void) {
  known();
  fflush(stdout);
  for (;;)
    pause();
}

static void forks(void) {
  const pid_t Child = fork();
  known();
  if (Child)
    waitpid(Child, NULL, 0);
}

static void forksLate(void) {
  known();
  fflush(stdout);
  if (!fork())
    exit(0);
  wait(NULL);
  known();
}

static void manyLaunches(void) {
  for (int Step = 0; Step < 10000; ++Step)
#pragma omp target map(tofrom : Out)
    Out[0] += 1;
  printf("%g\n", Out[0]);
}

static void concurrent(void) {
#pragma omp target data map(tofrom : Out)
#pragma omp parallel num_threads(4)
  {
    const int Own = omp_get_thread_num();
    for (int Step = 0; Step < 20; ++Step) {
#pragma omp target nowait depend(inout : Out[Own])
      Out[Own] += 1;
    }
  }
}

static void byRank(void) {
  const int Rank = atoi(getenv("OMPI_COMM_WORLD_RANK"));
  for (int Step = 0; Step <= Rank; ++Step)
    accumulate();
}

static void unevenRanks(void) {
  const int IsSlow = !Mended && atoi(getenv("OMPI_COMM_WORLD_RANK")) == 1;
#pragma omp target // AT unevenRanks
  spin(IsSlow ? 0.5 : 0);
}

static void oddNames(void);

int main(int Arguments, char **Values) {
#define CASE(Name)                                                                                 \
  {                                                                                                \
    #Name, Name                                                                                    \
  }
  const struct {
    const char *Name;
    void (*Run)(void);
  } Cases[] = {
      CASE(known),           CASE(sentAgain),    CASE(fetchedAgain),   CASE(cameBack),
      CASE(sentBack),        CASE(mappedAgain),  CASE(allocatedAgain), CASE(overwritten),
      CASE(sentLast),        CASE(neverUsed),    CASE(lent),           CASE(oneTeam),
      CASE(tinyKernels),     CASE(hostBetween),  CASE(hostBefore),     CASE(killed),
      CASE(crashed),         CASE(busError),     CASE(failed),         CASE(exitsWithSeven),
      CASE(waits),           CASE(forks),        CASE(forksLate),      CASE(manyLaunches),
      CASE(concurrent),      CASE(byRank),       CASE(unevenRanks),    CASE(oddNames),
      CASE(deferredBetween), CASE(mostlyKernels)};
  Mended = Arguments > 2;
  for (size_t Index = 0; Arguments > 1 && Index < sizeof Cases / sizeof *Cases; ++Index)
    if (!strcmp(Cases[Index].Name, Values[1])) {
      Cases[Index].Run();
      return 0;
    }
  return 2;
}

#line 1 "<!--<script>\"größe\" & <img src=x>.c"
static void oddNames(void) {
  double *größe = In;
  for (int Step = 0; Step < Steps; ++Step)
#pragma omp target map(tofrom : größe[ : Steps < Count ? 100 : 0])
    größe[0] += 1;
}
