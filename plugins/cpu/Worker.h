/// \file
/// The thread behind a queue.
///
/// To libomp it is a new initial thread, as a device's should be: a kernel starts outside any
/// parallel region, with the initial settings, whichever host thread or task launched it.
#ifndef FERRY_PLUGINS_CPU_WORKER_H
#define FERRY_PLUGINS_CPU_WORKER_H

#include "plugins/cpu/Faults.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <pthread.h>

namespace ferry::plugins::cpu {

/// A point in a worker's sequence of steps. It may outlive the worker, but not the device.
struct Milestone {
  std::shared_ptr<const std::atomic<uint64_t>> Finished; ///< Null for a point always reached.
  uint64_t Steps = 0;
  const Health *Device = nullptr;

  /// FERRY_OK if reached, FERRY_KERNEL_FAULT if the device is lost, else FERRY_PENDING.
  ferry_status poll() const;
  /// Sleeps while poll would answer FERRY_PENDING.
  void await() const;
};

/// Runs steps in order. Calls are never concurrent.
class Worker {
public:
  Worker(Health &Device, size_t StackBytes) : Device(Device), StackBytes(StackBytes) {}
  /// Ends the thread, which must be able to finish its steps.
  ~Worker();
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;

  /// The first call starts the thread.
  ferry_status push(std::function<void()> Step);
  bool isIdle() const { return *Finished == Pushed; }
  /// The point after all steps so far.
  Milestone end() const { return {Finished, Pushed, &Device}; }

private:
  ferry_status start();
  void run();
  /// Empty when the worker is to stop.
  std::function<void()> takeStep();

  Health &Device;
  size_t StackBytes;
  std::optional<pthread_t> Thread;
  uint64_t Pushed = 0;
  std::shared_ptr<std::atomic<uint64_t>> Finished = std::make_shared<std::atomic<uint64_t>>(0);

  std::mutex Lock; ///< Guards Steps and IsStopping.
  std::condition_variable Changed;
  std::deque<std::function<void()>> Steps;
  bool IsStopping = false;
};

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_WORKER_H
