// The time of one launch on present data. Run it plainly and with a view on, and subtract.
// Build it with -fopenmp-extensions.
#include <omp.h>
#include <ompx.h>
#include <stdio.h>

enum { Few = 1024, Many = 8192 * 256, Rounds = 9, Launches = 1000 };
static float Data[Many];

static void small(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Few; ++I)
    Data[I] += 1;
}

static void chained(void) {
#pragma omp target teams distribute parallel for nowait depend(inout : Data)
  for (int I = 0; I < Few; ++I)
    Data[I] += 1;
}

static void wide(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Many; ++I)
    Data[I] += 1;
}

static void wideWithInnerLoop(void) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < Many; ++I)
    for (int Step = 0; Step <= I % 2; ++Step)
      Data[I] += 1;
}

static void chainedWithInnerLoop(void) {
#pragma omp target teams distribute parallel for nowait depend(inout : Data)
  for (int I = 0; I < Many; ++I)
    for (int Step = 0; Step <= I % 2; ++Step)
      Data[I] += 1;
}

static void bare(void) {
#pragma omp target teams ompx_bare num_teams(Few / 256) thread_limit(256)
  Data[ompx_block_id_x() * 256 + ompx_thread_id_x()] += 1;
}

static void chainedBare(void) {
#pragma omp target teams ompx_bare num_teams(Few / 256) thread_limit(256)                          \
    nowait depend(inout : Data)
  Data[ompx_block_id_x() * 256 + ompx_thread_id_x()] += 1;
}

static void measure(const char *Name, void (*Launch)(void)) {
  double Best = 1;
  for (int Round = 0; Round < Rounds; ++Round) {
    const double Start = omp_get_wtime();
    for (int Done = 0; Done < Launches; ++Done)
      Launch();
#pragma omp taskwait
    const double Each = (omp_get_wtime() - Start) / Launches;
    Best = Each < Best ? Each : Best;
  }
  printf("%s: %.2f us\n", Name, 1e6 * Best);
}

int main(void) {
#pragma omp target data map(tofrom : Data)
  {
    measure("4 teams", small);
    measure("4 teams, chained", chained);
    measure("8192 teams", wide);
    measure("8192 teams, inner loop", wideWithInnerLoop);
    measure("8192 teams, inner loop, chained", chainedWithInnerLoop);
    measure("4 teams, bare", bare);
    measure("4 teams, bare, chained", chainedBare);
  }
  return Data[0] != 7 * Rounds * Launches;
}
