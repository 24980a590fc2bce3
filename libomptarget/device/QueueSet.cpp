#include "libomptarget/device/QueueSet.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/support/Messages.h"

#include <pthread.h>

namespace ferry {
namespace {

struct HeldQueue {
  std::shared_ptr<QueueSet> Set;
  Queue *Held;
};
using ThreadQueues = std::vector<HeldQueue>;

/// A plain pointer with a pthread key, because a thread_local object would be destroyed before the
/// static destructors and exit handlers that may still offload.
constinit thread_local ThreadQueues *Mine = nullptr;

void giveBackThreadQueues(void *Queues) {
  const std::unique_ptr<ThreadQueues> Ending(static_cast<ThreadQueues *>(Queues));
  Mine = nullptr;
  for (const HeldQueue &Entry : *Ending)
    Entry.Set->giveBack(Entry.Held);
}

ThreadQueues &threadQueues() {
  static const std::optional<pthread_key_t> ExitHook = []() -> std::optional<pthread_key_t> {
    pthread_key_t Key;
    if (pthread_key_create(&Key, giveBackThreadQueues) != 0)
      return std::nullopt; // Queues are then not reused.
    return Key;
  }();
  if (!Mine) {
    Mine = new ThreadQueues;
    if (ExitHook)
      pthread_setspecific(*ExitHook, Mine);
  }
  return *Mine;
}

} // namespace

Queue *QueueSet::findMine() const {
  if (const ThreadQueues *Queues = Mine)
    for (const HeldQueue &Entry : *Queues)
      if (Entry.Set.get() == this)
        return Entry.Held;
  return nullptr;
}

llvm::Expected<Queue &> QueueSet::takeMine() {
  llvm::Expected<Queue &> Taken = take();
  if (Taken)
    threadQueues().push_back({shared_from_this(), &*Taken});
  return Taken;
}

llvm::Expected<Queue &> QueueSet::take() {
  const std::scoped_lock Lock(Mutex);
  if (!Idle.empty()) {
    Queue &Reused = *Idle.back();
    Idle.pop_back();
    return Reused;
  }
  const Plugin &Driver = Owner.plugin();
  ferry_queue *Handle = nullptr;
  if (llvm::Error Err = Driver.check(Driver->createQueue(Owner.handle(), &Handle)))
    return withContext(std::move(Err),
                       "cannot create a queue on device " + llvm::Twine(Owner.number()));
  return *All.emplace_back(std::make_unique<Queue>(Owner, Handle, All.size()));
}

void QueueSet::giveBack(Queue *Used) {
  std::unique_lock Lock(Mutex);
  if (All.empty())
    return;
  if (Used->hasPendingWork()) {
    Lock.unlock();
    if (llvm::Error Err = Used->wait())
      warn("work left on device " + llvm::Twine(Owner.number()) +
           " failed: " + llvm::toString(std::move(Err)));
    Lock.lock();
  }
  Idle.push_back(Used);
}

void QueueSet::close() {
  const std::scoped_lock Lock(Mutex);
  Idle.clear();
  All.clear();
}

} // namespace ferry
