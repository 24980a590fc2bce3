/// \file
/// Queues, and the events and timers that refer to their work.
///
/// A queue has an immediate command list on a compute engine, and one on a copy engine for large
/// transfers. A list may run its commands in any order, so each operation signals a mark for which
/// the next one waits.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_QUEUE_H
#define FERRY_PLUGINS_LEVEL_ZERO_QUEUE_H

#include "plugins/level_zero/Device.h"

/// A mark that one thread sets while others may read it.
struct GuardedMark {
  explicit GuardedMark(ferry_device &Device) : Device(Device) {}

  ferry::plugins::ze::Mark get() {
    std::lock_guard Guard(Lock);
    return Current;
  }
  void set(ferry::plugins::ze::Mark Next) {
    std::lock_guard Guard(Lock);
    Current = std::move(Next);
  }

  ferry_device &Device;

private:
  std::mutex Lock;
  ferry::plugins::ze::Mark Current;
};

struct ferry_event : GuardedMark {
  using GuardedMark::GuardedMark;
  ferry_status wait();
};

struct ferry_timer : GuardedMark {
  using GuardedMark::GuardedMark;
  void clear();
  ferry_status read(uint64_t &Begin, uint64_t &End);

private:
  /// Kept, because the clocks may have been compared anew by the next reading.
  std::optional<std::pair<uint64_t, uint64_t>> Times;
};

/// Its functions keep the contracts of their namesakes in ferry/plugin.h.
struct ferry_queue {
  explicit ferry_queue(ferry_device &Device);
  /// Drains. The device must have finished with a list and its events before they go, so if that
  /// fails they stay for good.
  ~ferry_queue();
  /// Comes before any other call.
  ferry_status open();

  ferry_status copy(ferry_direction Direction, void *Destination, const void *Source, size_t Size);
  ferry_status fill(void *Destination, uint8_t Byte, size_t Size);
  /// Kernel has its arguments and its team size.
  ferry_status launch(ze_kernel_handle_t Kernel, ze_group_count_t Teams, bool Prints);
  ferry_status wait();
  ferry_status poll();
  /// Waits, once more if that fails, and returns whether all work is known to have ended.
  bool drain();

  ferry_status record(ferry_event &Event);
  ferry_status runAfter(ferry_event &Event);
  void timeNext(ferry_timer &Timer);
  /// For an operation that fails before it is appended.
  void forgetTimer() { NextTimer = nullptr; }
  ferry_status expose(ferry_native_handles *Handles);

  /// Waits for the kernels that any queue has launched so far. Each may reach any block, and the
  /// driver frees one at once. A failure is left for the kernel's own queue to report.
  static void awaitKernels();

private:
  using Mark = ferry::plugins::ze::Mark;
  using List =
      ferry::plugins::ze::Owned<ze_command_list_handle_t,
                                &ferry::plugins::ze::LoaderFunctions::zeCommandListDestroy>;

  /// An operation that is not known to have ended.
  struct Step {
    Mark Done;
    Mark Awaited; ///< Another queue's, if any.
    bool Prints = false;
  };

  ferry_status openList(List &Into, uint32_t Group);
  template <typename Function> ferry_status append(const char *Action, Step Next, Function Command);
  template <typename Function>
  ferry_status operate(const char *Action, bool Prints, Function Command);
  ferry_status coverForeignWork();
  template <typename Function> ze_result_t reachEnd(Function Reach);
  void retire(size_t Count);
  void retireOldSteps();
  ferry_status finish(ze_result_t Result);

  ferry_device &Device;
  List Compute;
  List Copies; ///< Opened on first use.
  std::vector<Step> Steps;
  ferry_timer *NextTimer = nullptr;
  GuardedMark LastKernel{Device}; ///< Until all steps have ended.
  bool IsExposed = false;         ///< The program may have added work to Compute at any time.
  uint32_t PendingPolls = 0;      ///< Since the queue was last found empty.
};

#endif // FERRY_PLUGINS_LEVEL_ZERO_QUEUE_H
