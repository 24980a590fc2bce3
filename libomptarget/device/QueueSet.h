/// \file
/// A device's queues, and which thread has which.
#ifndef FERRY_DEVICE_QUEUESET_H
#define FERRY_DEVICE_QUEUESET_H

#include "libomptarget/device/Queue.h"

#include <memory>
#include <mutex>
#include <vector>

namespace ferry {

/// Threads share ownership of the set, so one may end before or after the device is destroyed.
class QueueSet : public std::enable_shared_from_this<QueueSet> {
public:
  explicit QueueSet(Device &Owner) : Owner(Owner) {}

  /// The calling thread's queue, or null. Takes no lock.
  Queue *findMine() const;
  /// Takes a queue for the calling thread, which has none, until the thread ends.
  llvm::Expected<Queue &> takeMine();

  /// An idle queue, or else a new one.
  llvm::Expected<Queue &> take();
  /// Waits for the queue's work and makes it available. Does nothing after close.
  void giveBack(Queue *Used);

  /// Destroys all queues.
  void close();

private:
  Device &Owner;
  std::mutex Mutex;
  std::vector<std::unique_ptr<Queue>> All;
  std::vector<Queue *> Idle;
};

} // namespace ferry

#endif // FERRY_DEVICE_QUEUESET_H
