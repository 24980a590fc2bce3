// usage: soak [--one-thread] CONSTRUCTS [WARM_UP]
// Runs WARM_UP mixed constructs (a tenth of CONSTRUCTS by default), then CONSTRUCTS more, and
// prints how memory grows during those. Exits with 1 if any kind has grown by 1 MiB at the end. The
// option leaves out the threads that come and go, so that libomp's threads for `nowait` stay in use
// throughout: see docs/lifetime.md.
#include "mix.h"

#include <dlfcn.h>
#include <malloc.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { Reports = 10, KiB = 1 << 10, AllowedBytes = 1 << 20 };

typedef struct {
  long Resident;
  long Heap; ///< Includes the memory of a CPU device.
  long Gpu;
} Usage;

static void stop(const char *Why) {
  fprintf(stderr, "soak: %s\n", Why);
  exit(2);
}

static long residentBytes(void) {
  char Line[128], *Rest = NULL;
  FILE *File = fopen("/proc/self/statm", "r");
  if (!File || !fgets(Line, sizeof Line, File))
    stop("cannot read /proc/self/statm");
  fclose(File);
  strtol(Line, &Rest, 10);
  return strtol(Rest, NULL, 10) * getpagesize();
}

/// What all processes use of CUDA's first GPU, or 0 unless Ferry has started that.
static long gpuBytes(void) {
  void *Driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), *Context = NULL;
  unsigned Flags = 0;
  int IsActive = 0;
  size_t Free = 0, Total = 0;
#define CUDA(Name, ...) ((int (*)(__VA_ARGS__))dlsym(Driver, #Name))
  if (!Driver || CUDA(cuDevicePrimaryCtxGetState, int, unsigned *, int *)(0, &Flags, &IsActive) ||
      !IsActive)
    return 0;
  if (CUDA(cuDevicePrimaryCtxRetain, void **, int)(&Context, 0) ||
      CUDA(cuCtxPushCurrent_v2, void *)(Context) ||
      CUDA(cuMemGetInfo_v2, size_t *, size_t *)(&Free, &Total) ||
      CUDA(cuCtxPopCurrent_v2, void **)(&Context))
    stop("cannot ask CUDA for the GPU's free memory");
  return (long)(Total - Free);
}

static Usage measure(void) {
  const long Gpu = gpuBytes();
  const struct mallinfo2 Heap = mallinfo2();
  return (Usage){residentBytes(), (long)(Heap.uordblks + Heap.hblkhd), Gpu};
}

static long parseCount(const char *Text) {
  char *End = NULL;
  const long Count = strtol(Text, &End, 10);
  if (*End || Count < Reports)
    stop("a count of constructs is a whole number, 10 or more");
  return Count;
}

/// The pools keep a block of each size that they have served, so the rare large sizes come first.
static long warmUp(long Count, Mix Kind) {
  const long Done = runMix(Count / 2, (Mix){2, Kind.HasPassingThreads});
  return Done + runMix(Count - Done, Kind);
}

int main(int Count, char **Arguments) {
  Mix Kind = {.LargeOneIn = 64, .HasPassingThreads = 1};
  if (Count > 1 && strcmp(Arguments[1], "--one-thread") == 0)
    Kind.HasPassingThreads = 0, --Count, ++Arguments;
  if (Count != 2 && Count != 3)
    stop("usage: soak [--one-thread] CONSTRUCTS [WARM_UP]");
  const long Wanted = parseCount(Arguments[1]);
  printf("after %ld constructs of warm-up\n",
         warmUp(Count == 3 ? parseCount(Arguments[2]) : Wanted / 10, Kind));
  const Usage Warm = measure();
  printf("in use, KiB: resident %ld, heap %ld, GPU %ld\n", Warm.Resident / KiB, Warm.Heap / KiB,
         Warm.Gpu / KiB);

  printf("%12s %8s  growth, KiB: %8s %8s %8s\n", "constructs", "seconds", "resident", "heap",
         "GPU");
  const double Began = omp_get_wtime();
  Usage Growth = {0};
  for (long Report = 1, Done = 0; Report <= Reports; ++Report) {
    Done += runMix(Wanted * Report / Reports - Done, Kind);
    const Usage Now = measure();
    Growth = (Usage){Now.Resident - Warm.Resident, Now.Heap - Warm.Heap, Now.Gpu - Warm.Gpu};
    printf("%12ld %8.1f %22ld %8ld %8ld\n", Done, omp_get_wtime() - Began, Growth.Resident / KiB,
           Growth.Heap / KiB, Growth.Gpu / KiB);
    fflush(stdout);
  }
  return Growth.Resident >= AllowedBytes || Growth.Heap >= AllowedBytes ||
         Growth.Gpu >= AllowedBytes;
}
