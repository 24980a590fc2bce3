#include "libomptarget/process/HiddenHelpers.h"

#include "libomptarget/process/Export.h"
#include "libomptarget/support/LoadedObjects.h"

#include <atomic>
#include <pthread.h>
#include <utility>

extern "C" int __kmpc_get_target_offload();
extern "C" int __pthread_key_create(pthread_key_t *Key, void (*Destructor)(void *)) noexcept;

namespace ferry::helpers {
namespace {

constexpr int64_t MaxHiddenEnds = 64;

// Each side announces itself in one of these and then reads the other's, so one sees the other.
constinit std::atomic<int64_t> Tasks = 0;
constinit std::atomic<int64_t> EndingThreads = 0;
constinit std::atomic<bool> AreRetired = false;

constinit std::atomic<bool> HaveStarted = false;
constinit std::atomic<int64_t> HiddenEnds = 0;
constinit bool AreLost = false;
constinit std::atomic<void (*)(void *)> TellLibompOfEnd = nullptr;
constinit pthread_key_t *LibompKey = nullptr; ///< One of its globals.

bool mayTellOfEnd() {
  if (Tasks == 0 && !HaveStarted)
    return true;
  if (++HiddenEnds > MaxHiddenEnds)
    retire();
  return AreRetired && Tasks == 0 && !AreLost;
}

void onThreadEnd(void *Thread) {
  // libomp crashes if it is called after it has heard, so other keys' destructors get a round
  // first.
  static constinit thread_local bool HasWaited = false;
  if (!std::exchange(HasWaited, true) && pthread_setspecific(*LibompKey, Thread) == 0)
    return;
  ++EndingThreads;
  if (mayTellOfEnd())
    TellLibompOfEnd.load()(Thread);
  --EndingThreads;
}

[[gnu::constructor]] void watchForks() {
  pthread_atfork(nullptr, nullptr, [] {
    AreLost = HaveStarted;
    AreRetired = AreRetired || AreLost;
    Tasks = 0;
    EndingThreads = 0;
  });
}

} // namespace

FERRY_BEFORE_SANITIZERS const link_map *openmpLibrary() {
  return libraryAt(reinterpret_cast<void *>(&__kmpc_get_target_offload));
}

bool beginTask() {
  ++Tasks;
  // The first task starts the helpers, which an end that libomp is hearing of just now would stop.
  // It hears of all ends where Ferry has come in through dlopen, too late to stand in for libc.
  if (AreRetired || !TellLibompOfEnd || (!HaveStarted && EndingThreads > 0)) {
    --Tasks;
    return false;
  }
  if (!HaveStarted)
    HaveStarted = true;
  return true;
}

void endTask() { --Tasks; }

bool haveTasks() { return Tasks > 0; }

void retire() { AreRetired = true; }

bool wereLostInFork() { return AreLost; }

} // namespace ferry::helpers

FERRY_EXPORT FERRY_BEFORE_SANITIZERS int pthread_key_create(pthread_key_t *Key,
                                                            void (*Destructor)(void *)) noexcept {
  using namespace ferry;
  const link_map *Owner = libraryAt(reinterpret_cast<void *>(Destructor));
  if (!Owner || Owner != helpers::openmpLibrary())
    return __pthread_key_create(Key, Destructor);
  helpers::TellLibompOfEnd = Destructor;
  helpers::LibompKey = Key;
  return __pthread_key_create(Key, helpers::onThreadEnd);
}
