#include "plugins/cpu/Libomp.h"

#include "base/Destructors.h"

#include <atomic>
#include <dlfcn.h>
#include <memory>
#include <tuple>

namespace ferry::plugins::cpu {
namespace {

std::atomic<const Libomp *> Found;

} // namespace

bool findLibomp(void *Image) {
  if (Found)
    return true;
  auto All = std::make_unique<Libomp>();
  bool IsComplete = true;
  auto Find = [&]<class Function>(Function &Into, const char *Name) {
    Into = reinterpret_cast<Function>(dlsym(Image, Name));
    IsComplete &= Into != nullptr;
  };
  Find(All->forkCall, "__kmpc_fork_call");
  Find(All->globalThread, "__kmpc_global_thread_num");
  Find(All->pushThreads, "__kmpc_push_num_threads");
  Find(All->barrier, "__kmpc_barrier");
  Find(All->reduce, "__kmpc_reduce");
  Find(All->reduceNowait, "__kmpc_reduce_nowait");
  Find(All->endReduce, "__kmpc_end_reduce");
  Find(All->endReduceNowait, "__kmpc_end_reduce_nowait");
  Find(All->setThreads, "omp_set_num_threads");
  Find(All->threadNumber, "omp_get_thread_num");
  Find(All->threads, "omp_get_num_threads");
  Find(All->level, "omp_get_level");
  Find(All->maxThreads, "omp_get_max_threads");
  Find(All->threadLimit, "omp_get_thread_limit");
  Find(All->maxTeams, "omp_get_max_teams");
  Find(All->teamsThreadLimit, "omp_get_teams_thread_limit");
  Dl_info Unused;
  IsComplete = IsComplete && dladdr1(reinterpret_cast<void *>(All->forkCall), &Unused,
                                     reinterpret_cast<void **>(&All->Library), RTLD_DL_LINKMAP);
  if (const Libomp *None = nullptr; IsComplete && Found.compare_exchange_strong(None, All.get()))
    std::ignore = All.release();
  return IsComplete;
}

const Libomp &libomp() { return *Found; }

void keepLibompRunning() {
  if (Found)
    leaveLibompRunning(*libomp().Library);
}

} // namespace ferry::plugins::cpu
