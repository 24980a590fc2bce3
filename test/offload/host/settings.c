// OpenMP's settings, also as users type them.
// NO-MEMCHECK: The tool loses the exit status of a program that never starts CUDA.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int Device = -1, Teams = 0, Threads = 0, OwnTeams = 0;
#pragma omp target teams distribute parallel for reduction(max : Device, Teams, Threads)
  for (int I = 0; I < 100000; ++I) {
    Device = omp_is_initial_device() ? 99 : omp_get_device_num();
    Teams = omp_get_num_teams(), Threads = omp_get_num_threads();
  }
#pragma omp target teams num_teams(5) reduction(max : OwnTeams)
  OwnTeams = omp_get_num_teams();
  printf("devices=%d device=%d teams=%d threads=%d clause=%d\n", omp_get_num_devices(), Device,
         Teams, Threads, OwnTeams);
}

// RUN: OMP_NUM_TEAMS=' 3 ' OMP_TEAMS_THREAD_LIMIT=2 %t 2>&1 | FileCheck %s --check-prefix=SIZES
// SIZES-NOT: ferry:
// SIZES: device=0 teams=3 threads={{[12]}} clause=5

// RUN: OMP_TARGET_OFFLOAD=Disabled %t 2>&1 | FileCheck %s --check-prefix=DISABLED
// DISABLED-NOT: ferry:
// DISABLED: devices=0 device=99

// RUN: %one-gpu OMP_DEFAULT_DEVICE=1 %t 2>&1 | FileCheck %s --check-prefix=HOST
// HOST: devices=1 device=99

// RUN: export CUDA_VISIBLE_DEVICES= ONEAPI_DEVICE_SELECTOR='!*:*' FERRY_CPU_DEVICES=0; \
// RUN:   OMP_TARGET_OFFLOAD=default %t 2>&1 | FileCheck %s --check-prefix=NONE; \
// RUN:   %stops %t | FileCheck %s --check-prefix=MANDATORY
// NONE: devices=0 device=99
// MANDATORY: ferry: {{.*(mandatory|MANDATORY)}}
