// usage: gpus serial | parallel | everywhere | by-rank | updates
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { Count = 1 << 16 };
static float Data[Count];

static void serial(void) {
#pragma omp target map(from : Data) // AT serial
  for (int I = 0; I < Count; ++I)
    Data[I] = I;
}

static void parallel(int Device) {
#pragma omp target teams distribute parallel for map(from : Data) device(Device) num_teams(64)     \
    thread_limit(128)
  for (int I = 0; I < Count; ++I)
    Data[I] = I;
}

static void updates(void) {
  static char Large[16 << 20];
#pragma omp target data map(alloc : Large)
  for (int Round = 0; Round < 20; ++Round) {
#pragma omp target update to(Large) // AT updates
    parallel(0);
  }
}

int main(int Arguments, char **Values) {
  const char *Mode = Arguments > 1 ? Values[1] : "";
  if (!strcmp(Mode, "serial"))
    serial();
  else if (!strcmp(Mode, "updates"))
    updates();
  else if (!strcmp(Mode, "by-rank"))
    parallel(atoi(getenv("OMPI_COMM_WORLD_LOCAL_RANK")));
  else
    for (int Device = 0; Device < (strcmp(Mode, "everywhere") ? 1 : omp_get_num_devices());)
      parallel(Device++);
  return 0;
}
