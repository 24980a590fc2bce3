/// \file
/// A GPU plugin inside the test's process, as strict and as treacherous as CUDA.
#ifndef FERRY_TEST_UNIT_DEVICE_MOCKPLUGIN_H
#define FERRY_TEST_UNIT_DEVICE_MOCKPLUGIN_H

#include "libomptarget/device/HostRange.h"
#include "libomptarget/plugin/Plugin.h"

#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace ferry::test {

/// Work runs only when it is waited for. A copy across the edge of a pin fails, and so does a pin
/// that overlaps another. Pinned pages are hidden from children. Misuse, and anything still
/// allocated at the end, fails the test. One mock exists at a time.
class MockPlugin {
public:
  struct Counts {
    size_t Opens = 0;
    size_t Queues = 0;
    size_t Allocations = 0;
    size_t DeviceBytes = 0; ///< Held now.
    size_t PinnedBytes = 0; ///< Held now, allocated or pinned.
    size_t PinCalls = 0;
    size_t Pins = 0; ///< Held now.
    size_t Copies = 0;
    size_t PageableCopies = 0;
    size_t BytesThroughPins = 0;
    size_t Waits = 0;
    size_t StackBytes = 0;
  };

  MockPlugin();
  ~MockPlugin();

  static const ferry_plugin &table();
  static Plugin plugin() { return llvm::cantFail(Plugin::fromTable(table())); }
  ferry_device_info info() const;
  Counts counts();

  size_t DeviceCapacity = 1 << 30;
  size_t PinnedCapacity = 1 << 30;
  bool NeedsWaits = false;
  bool KernelsFault = false;
  size_t FailingWaits = 0; ///< This many more fail, and leave their work queued.
  std::function<void()> OnOpen;

private:
  friend struct MockCalls;
  struct Allocation {
    size_t Size;
    ferry_memory_kind Kind;
  };
  struct PinnedRange {
    HostRange Range;
    bool IsAllocation;
    size_t CopiesInFlight = 0;
  };

  std::mutex Mutex;
  Counts Seen;
  size_t LiveHandles = 0;
  std::map<void *, Allocation> Allocations;
  std::map<uintptr_t, PinnedRange> Pinned;
};

} // namespace ferry::test

#endif // FERRY_TEST_UNIT_DEVICE_MOCKPLUGIN_H
