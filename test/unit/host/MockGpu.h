/// \file
/// A GPU plugin in the test's own process, whose kernels are lambdas.
///
/// Like a real one it runs queued work only when it is waited for, starts memory as garbage, and
/// moves parcels as the device runtime does. It fails the test on a copy outside an allocation.
#ifndef FERRY_TEST_HOST_MOCKGPU_H
#define FERRY_TEST_HOST_MOCKGPU_H

#include "abi/KernelAbi.h"
#include "ferry/plugin.h"

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace ferry::test {

struct KernelCall {
  abi::LaunchBlock Block;
  std::vector<void *> Arguments; ///< Those after the block.
  uint32_t Teams;
  uint32_t Threads;

  template <typename T> T *pointer(size_t Index) const {
    return static_cast<T *>(Arguments[Index]);
  }
};
using KernelBody = std::function<void(const KernelCall &)>;

/// At most one exists at a time. Set its fields before the threads of a test start.
struct MockGpu {
  /// How long every operation takes, by its timer.
  static constexpr uint64_t TimerNanoseconds = 1000;

  MockGpu();
  ~MockGpu();
  static const ferry_plugin &table();

  /// Whether the range lies in one allocation of this kind.
  bool owns(ferry_memory_kind Kind, const void *Address, size_t Size);
  /// A global of the image that was loaded last.
  template <typename T> T &global(const std::string &Name) {
    return *static_cast<T *>(Globals.at(Name));
  }

  std::map<std::string, KernelBody> Kernels;
  int32_t DeviceCount = 1;
  size_t LargestAllocation = size_t{1} << 30;
  bool RejectsImages = false;
  bool FailsToStart = false;
  bool KernelsFault = false;
  /// Called on the waiting thread, just before a copy happens.
  std::function<void(ferry_direction)> BeforeCopy;

  std::atomic<int> Discoveries = 0, Starts = 0, Modules = 0, Uploads = 0, Downloads = 0, Waits = 0;
  std::atomic<int> Timers = 0;

  std::mutex Mutex;
  std::map<uintptr_t, std::pair<size_t, ferry_memory_kind>> Allocations;
  std::map<std::string, void *> Globals;
};

/// Operator new's calls on this thread, outside the mock.
size_t heapAllocations();

} // namespace ferry::test

#endif // FERRY_TEST_HOST_MOCKGPU_H
