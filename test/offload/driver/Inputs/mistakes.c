// Makes the mistake that its argument names, for the messages that docs/troubleshooting.md quotes.
#include <assert.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { n = 1000 };
static double *a, *b, sum;

static void overlap(void) {
#pragma omp target data map(to : a[0 : 500])
#pragma omp target map(a[0 : n])
  a[0] = 1;
}

static void absent(void) {
#pragma omp target update from(present : a[0 : n])
}

static void associate(void) {
#pragma omp target data map(to : a[0 : 500])
  omp_target_associate_ptr(a, omp_target_alloc(n * sizeof *a, 0), n * sizeof *a, 0, 0);
}

static void exhaust(void) {
  for (int step = 0; step < 40; ++step) {
    char *work = malloc(1 << 20);
#pragma omp target enter data map(alloc : work[0 : 1 << 20])
  }
#pragma omp target enter data map(to : a[0 : n])
  char *grid = (char *)(1L << 45);
  const size_t cells = 1L << 45;
#pragma omp target enter data map(alloc : grid[0 : cells])
}

static void solve(long address, int answer) {
#pragma omp target
  {
    assert(answer == 42);
    if (address)
      *(volatile int *)address = 1;
  }
}

static void unmapped(double *a) {
#pragma omp target map(sum)
  sum = a[0];
}

static void shallow(void) {
  struct {
    long length;
    double *values;
  } v = {n, a};
#pragma omp target map(to : v) map(sum)
  sum = v.values[0];
}

static void partial(void) {
  struct {
    long length;
    double *values;
  } v = {n, a};
#pragma omp target data map(to : v.length)
#pragma omp target data map(to : v.values[0 : n])
#pragma omp target map(sum)
  sum = v.length;
}

static void overrun(double *a) {
#pragma omp target map(a[0 : n])
  for (int i = 0; i <= n; ++i)
    a[i] = 0;
}

static void unwritten(double *b) {
#pragma omp target map(from : b[0 : n])
  for (int i = 0; i < n / 2; ++i)
    b[i] = 0;
}

static void stale(double *a) {
#pragma omp target data map(to : a[0 : n])
  {
    a[2] = 1.0 / 3;
#pragma omp target map(sum)
    sum = a[2];
  }
}

static void leave(void) {
#pragma omp target enter data map(to : a[0 : n])
#pragma omp target map(a[0 : n])
  a[0] = 1;
}

int main(int count, char **arguments) {
  a = calloc(n, sizeof *a), b = calloc(n, sizeof *b);
#define ON(name, call)                                                                             \
  if (count > 1 && strcmp(arguments[1], name) == 0)                                                \
  call
  ON("overlap", overlap());
  ON("absent", absent());
  ON("associate", associate());
  ON("exhaust", exhaust());
  ON("fault", solve(8, 42));
  ON("assert", solve(0, 41));
  ON("run", solve(0, 42));
  ON("copy", omp_target_memcpy(b, a, 8, 0, 0, 0, omp_get_initial_device()));
  ON("unmapped", unmapped(a));
  ON("shallow", shallow());
  ON("partial", partial());
  ON("overrun", overrun(a));
  ON("unwritten", unwritten(b));
  ON("stale", stale(a));
  ON("leave", leave());
}
