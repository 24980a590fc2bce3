#include "libomptarget/device/QueueSet.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/support/Activity.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/PerThread.h"

namespace ferry {
namespace {

struct HeldQueue {
  std::shared_ptr<QueueSet> Set;
  Queue *Held;
};

struct ThreadQueues {
  std::vector<HeldQueue> All;

  ~ThreadQueues() {
    const AtWork Returning;
    for (const HeldQueue &Entry : std::exchange(All, {}))
      Entry.Set->giveBack(Entry.Held);
  }
};

} // namespace

Queue *QueueSet::findMine() const {
  if (const ThreadQueues *Queues = PerThread<ThreadQueues>::find())
    for (const HeldQueue &Entry : Queues->All)
      if (Entry.Set.get() == this)
        return Entry.Held;
  return nullptr;
}

llvm::Expected<Queue &> QueueSet::takeMine() {
  llvm::Expected<Queue &> Taken = take();
  if (Taken)
    PerThread<ThreadQueues>::get().All.push_back({shared_from_this(), &*Taken});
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
  if (llvm::Error Err = Owner.check(Driver->createQueue(Owner.handle(), &Handle)))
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
