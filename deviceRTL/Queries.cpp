/// \file
/// The omp_* routines that read or set a thread's context, and Clang's hardware queries.
#include "abi/KernelAbi.h"
#include "deviceRTL/Context.h"

using namespace ferry;

extern "C" {

[[gnu::weak]] abi::DeviceEnvironment __ferry_device_environment;

int32_t __kmpc_global_thread_num(void *) { return 0; } // Only ever handed back to the runtime.
uint32_t __kmpc_get_hardware_thread_id_in_block() { return arch::threadInBlock(); }
uint32_t __kmpc_get_hardware_num_threads_in_block() { return arch::blockSize(); }

int omp_get_thread_num() { return context().Thread; }
int omp_get_num_threads() { return context().Threads; }
int omp_in_parallel() { return context().ActiveLevel != 0; }
int omp_get_level() { return context().Level; }
int omp_get_active_level() { return context().ActiveLevel != 0; }

int omp_get_ancestor_thread_num(int Level) {
  if (static_cast<uint32_t>(Level) > context().Level)
    return -1;
  return Level && static_cast<uint32_t>(Level) == context().ActiveLevel ? arch::threadInBlock() : 0;
}

int omp_get_team_size(int Level) {
  if (static_cast<uint32_t>(Level) > context().Level)
    return -1;
  return Level && static_cast<uint32_t>(Level) == context().ActiveLevel ? context().ActiveThreads
                                                                        : 1;
}

int omp_get_team_num() {
  return context().Mode == abi::Execution::SoloTeams ? threadInGrid() : arch::blockInGrid();
}

int omp_get_num_teams() {
  return context().Mode == abi::Execution::SoloTeams ? threadsInGrid() : arch::gridSize();
}

int omp_get_thread_limit() {
  return context().Mode == abi::Execution::SoloTeams ? 1 : arch::blockSize();
}

int omp_get_num_procs() { return omp_get_thread_limit(); }

int omp_get_max_threads() {
  uint32_t Chosen = context().Settings.NumThreads;
  return Chosen ? Chosen : omp_get_thread_limit();
}

void omp_set_num_threads(int Threads) {
  if (Threads > 0)
    context().Settings.NumThreads = Threads;
}

void omp_set_schedule(uint32_t Kind, int Chunk) {
  context().Settings.ScheduleKind = Kind;
  context().Settings.ScheduleChunk = Chunk > 0 ? Chunk : 0;
}

void omp_get_schedule(uint32_t *Kind, int *Chunk) {
  *Kind = context().Settings.ScheduleKind;
  *Chunk = context().Settings.ScheduleChunk;
}

int omp_get_supported_active_levels() { return 1; }
int omp_get_max_active_levels() { return context().Settings.MaxActiveLevels; }
void omp_set_max_active_levels(int Levels) {
  if (Levels >= 0)
    context().Settings.MaxActiveLevels = Levels != 0;
}

// OpenMP lets an implementation that lacks these features ignore the setters.
void omp_set_dynamic(int) {}
int omp_get_dynamic() { return 0; }
void omp_set_nested(int) {}
int omp_get_nested() { return 0; }
int omp_get_max_task_priority() { return 0; }

// Threads are not bound, so there are no places.
int omp_get_proc_bind() { return 0; }
int omp_get_num_places() { return 0; }
int omp_get_place_num_procs(int) { return 0; }
void omp_get_place_proc_ids(int, int *) {}
int omp_get_place_num() { return -1; }
int omp_get_partition_num_places() { return 0; }
void omp_get_partition_place_nums(int *) {}

int omp_is_initial_device() { return 0; }
int omp_get_device_num() { return __ferry_device_environment.DeviceNumber; }
int omp_get_num_devices() { return __ferry_device_environment.DeviceCount; }
int omp_get_initial_device() { return __ferry_device_environment.DeviceCount; }
int omp_get_default_device() { return __ferry_device_environment.DefaultDevice; }
int omp_get_max_teams() { return __ferry_device_environment.MaxTeams; }
int omp_get_teams_thread_limit() { return __ferry_device_environment.TeamsThreadLimit; }

double omp_get_wtime() { return static_cast<double>(arch::nanoseconds()) * 1e-9; }
double omp_get_wtick() { return 1e-6; } // The slowest rate at which any GPU updates its timer.

} // extern "C"
