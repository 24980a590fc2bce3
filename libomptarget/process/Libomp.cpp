#include "libomptarget/process/Libomp.h"

#include "libomptarget/process/Export.h"
#include "libomptarget/support/LoadedObjects.h"
#include "libomptarget/support/Messages.h"

#include "llvm/ADT/StringMap.h"

#include <atomic>
#include <dlfcn.h>
#include <pthread.h>
#include <utility>

extern "C" int __kmpc_get_target_offload();
extern "C" int __pthread_key_create(pthread_key_t *Key, void (*Destructor)(void *)) noexcept;

namespace ferry {
namespace {

constinit std::atomic<void (*)(void *)> TellLibompOfEnd = nullptr;
constinit pthread_key_t *LibompKey = nullptr; ///< One of its globals.

/// libomp crashes if a thread calls it after it has heard of that thread's end, so the destructors
/// of other keys, which may offload, get a round first.
void onThreadEnd(void *Thread) {
  static constinit thread_local bool HasWaited = false;
  if (std::exchange(HasWaited, true) || pthread_setspecific(*LibompKey, Thread) != 0)
    TellLibompOfEnd.load()(Thread);
}

/// Found as Ferry loads, since a thread that asks later may be one that the loader's holder awaits.
[[gnu::constructor]] const llvm::StringMap<void *> &functionsOfLibomp() {
  static const auto &Found = *[] {
    auto *All = new llvm::StringMap<void *>;
    void *Library = dlopen(openmpLibrary()->l_name, RTLD_LAZY | RTLD_NOLOAD);
    for (const char *Name : {"__kmpc_omp_task", "__kmpc_omp_task_with_deps", "__kmpc_taskgroup",
                             "__kmpc_omp_taskwait", "omp_set_default_device"})
      All->try_emplace(Name, dlsym(Library, Name));
    return All;
  }();
  return Found;
}

} // namespace

FERRY_BEFORE_SANITIZERS const link_map *openmpLibrary() {
  return libraryAt(reinterpret_cast<void *>(&__kmpc_get_target_offload));
}

void *findInLibomp(const char *Name) {
  void *Found = functionsOfLibomp().lookup(Name);
  if (!Found)
    fatal(llvm::Twine("cannot find ") + Name + " in " + openmpLibrary()->l_name +
          "; use libomp 19 or later");
  return Found;
}

} // namespace ferry

FERRY_EXPORT FERRY_BEFORE_SANITIZERS int pthread_key_create(pthread_key_t *Key,
                                                            void (*Destructor)(void *)) noexcept {
  using namespace ferry;
  const link_map *Owner = libraryAt(reinterpret_cast<void *>(Destructor));
  if (!Owner || Owner != openmpLibrary())
    return __pthread_key_create(Key, Destructor);
  TellLibompOfEnd = Destructor;
  LibompKey = Key;
  return __pthread_key_create(Key, onThreadEnd);
}
