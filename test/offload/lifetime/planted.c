// The sanitizers are awake, and see Ferry's own code: it reads an array that the program misuses.
// REQUIRES: address-sanitizer || thread-sanitizer
// RUN: %t sound
// RUN: nm -D %sanitized-root/lib/ferry/libferry-cpu.so | grep '__tsan_write\|__asan_report' > /dev/null
// RUN: for Fault in $(%t list); do ! %t $Fault 2> log || exit 1; FileCheck %s --check-prefix=$Fault < log; done
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t Volume[2] = {1, 1};
static int HasWritten;

static void copyOneByte(const size_t *Counts) {
  static const size_t Offsets[2] = {0, 0}, Dimensions[2] = {1, 1};
  char From = 1, To = 0;
  const int Host = omp_get_initial_device();
  omp_target_memcpy_rect(&To, &From, 1, 2, Counts, Offsets, Offsets, Dimensions, Dimensions, Host,
                         Host);
}

// A relaxed flag orders the threads in fact, but not for the sanitizer.
static void *writeVolume(void *Unused) {
  *(volatile size_t *)&Volume[1] = 1;
  __atomic_store_n(&HasWritten, 1, __ATOMIC_RELAXED);
  return Unused;
}

static void leakBlocks(void) {
  for (int Block = 0; Block < 10; ++Block)
    omp_target_alloc(100, omp_get_initial_device());
}

int main(int Count, char **Arguments) {
  const char *What = Arguments[1];
  if (strcmp(What, "list") == 0)
    puts(__has_feature(thread_sanitizer) ? "RACE" : "OVERFLOW LEAK THREAD");

  // Only Archer can tell ThreadSanitizer that the barrier orders these.
  if (strcmp(What, "sound") == 0) {
#pragma omp parallel num_threads(2)
    {
      if (omp_get_thread_num() == 1)
        writeVolume(NULL);
#pragma omp barrier
      copyOneByte(Volume);
    }
    // This team outgrows libomp's arrays, and libomp loses two buffers: see leaks.supp.
#pragma omp parallel num_threads(2 * (int)sysconf(_SC_NPROCESSORS_CONF) + 8)
    copyOneByte(Volume);
  }

  // RACE: ThreadSanitizer: data race
  // RACE-NEXT: Read of size 8
  // RACE-NEXT: #0 {{.*}}libomptarget/api/Copies.cpp
  if (strcmp(What, "RACE") == 0) {
    pthread_t Writer;
    pthread_create(&Writer, NULL, writeVolume, NULL);
    while (!__atomic_load_n(&HasWritten, __ATOMIC_RELAXED))
      sched_yield();
    copyOneByte(Volume);
    pthread_join(Writer, NULL);
  }

  // OVERFLOW: AddressSanitizer: heap-buffer-overflow
  // OVERFLOW-NEXT: READ of size 8
  // OVERFLOW-NEXT: #0 {{.*}}libomptarget/api/Copies.cpp
  if (strcmp(What, "OVERFLOW") == 0)
    copyOneByte(calloc(1, sizeof(size_t)));

  // LEAK: LeakSanitizer: detected memory leaks
  // LEAK: libomptarget/api/Memory.cpp
  if (strcmp(What, "LEAK") == 0)
    leakBlocks();

  // Ferry's leaks count also where libomp has called it.
  // THREAD: LeakSanitizer: detected memory leaks
  // THREAD: libomptarget/api/Memory.cpp
  // THREAD: __kmp_invoke_microtask
  if (strcmp(What, "THREAD") == 0) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
      leakBlocks();
  }
}
