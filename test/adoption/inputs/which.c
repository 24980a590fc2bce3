// Prints the devices that the program sees, and the default one, after running a region there.
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// Clang 19's omp.h lacks it.
const char *omp_get_uid_from_device(int Device);

int Counter;
#pragma omp declare target(Counter)

static void *askDefault(void *Answer) {
  *(int *)Answer = omp_get_default_device();
  return NULL;
}

int main(int Count, char **Arguments) {
  if (Count > 1)
    omp_set_default_device((int)strtol(Arguments[1], NULL, 10));
  // These ask before anything has made Ferry list the devices.
  int Default = omp_get_default_device(), InThread = -1, InTeam = -1;
  pthread_t Thread;
  pthread_create(&Thread, NULL, askDefault, &InThread);
  pthread_join(Thread, NULL);
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 1) {
    InTeam = omp_get_default_device();
#pragma omp target
    ++Counter;
  }

  printf("default=%d team=%d thread=%d devices=", Default, InTeam, InThread);
  for (int Device = 0; Device < omp_get_num_devices(); ++Device)
    printf("%s,", omp_get_uid_from_device(Device));
  printf("\n");
  return 0;
}
