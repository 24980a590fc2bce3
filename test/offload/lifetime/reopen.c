// A library with device code is opened, used and closed again and again, and leaves nothing behind.
// BUILD: %cxx -shared -fPIC %S/Inputs/owner.cpp -o owner.so
// BUILD: %cc -shared -fPIC %S/Inputs/deferring.c -o deferring.so
// BUILD: %cc %s -o %t
// RUN: %t
// RUN: LIBOMPTARGET_PROFILE=trace.json %t OnSeveralThreads
#include "check.h"
#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>

// A GPU's driver takes far longer to load a module, above all beside other processes.
enum { WarmUp = OnGpu ? 30 : 100, Rounds = OnGpu ? 100 : 10000 };

static void useOnce(const char *Path) {
  int Report = 0;
  void *Library = dlopen(Path, RTLD_NOW);
  if (!Library)
    fprintf(stderr, "%s\n", dlerror()), exit(1);
  ((void (*)(int *))dlsym(Library, "addCall"))(&Report);
  dlclose(Library);
  CHECK_EQ(Report, 22);
}

static long countLines(const char *Path) {
  long Lines = 0;
  FILE *File = fopen(Path, "r");
  for (int Byte; (Byte = getc(File)) != EOF;)
    Lines += Byte == '\n';
  fclose(File);
  return Lines;
}

static long countOpenFiles(void) {
  long Count = 0;
  DIR *Folder = opendir("/proc/self/fd");
  while (readdir(Folder))
    ++Count;
  closedir(Folder);
  return Count;
}

CASE(ManyTimes) {
  for (int Round = 0; Round < WarmUp; ++Round)
    useOnce("./owner.so");
  const long Files = countOpenFiles(), Maps = countLines("/proc/self/maps");
  const long Heap = mallinfo2().uordblks;
  for (int Round = 0; Round < Rounds && !FailuresInCase; ++Round)
    useOnce("./owner.so");
  CHECK_EQ(countOpenFiles(), Files);
  CHECK_IN(countLines("/proc/self/maps"), 0, Maps + Rounds / 4);
  // On NVIDIA's driver this does grow: see docs/lifetime.md. driver/lifetime.c measures without it.
  if (!OnGpu)
    CHECK_IN(mallinfo2().uordblks, 0, Heap + (128 << 10));
}

// The loader's lock is held in a library's constructors and destructors, and is needed to load an
// image for the CPU device.
CASE(OnSeveralThreads) {
  SKIP_ON_EMULATOR("it needs the loader's lock for an image too, and Ferry does not expect that");
  enum { Threads = 4 };
  CHECK_EQ(
      system("for N in 0 1 2 3; do for F in owner.so*; do cp -p $F owner$N${F#owner}; done; done"),
      0);
#pragma omp parallel num_threads(Threads)
  {
    char Path[32];
    snprintf(Path, sizeof Path, "./owner%d.so", omp_get_thread_num());
    for (int Round = 0; Round < 25; ++Round)
      useOnce(Path);
  }
}

CASE(DeferredRegionsUnderTheLoadersLock) {
  for (int Round = 0; Round < 3; ++Round) {
    void *Library = dlopen("./deferring.so", RTLD_NOW);
    CHECK(Library && dlclose(Library) == 0);
  }
}
