/// \file
/// The kernels that a device has been given and is not known to have finished. A fault shows in
/// whichever call any thread makes next, so only this record can say whose it was.
#ifndef FERRY_DEVICE_KERNELTRAIL_H
#define FERRY_DEVICE_KERNELTRAIL_H

#include "libomptarget/support/Error.h"

#include <array>
#include <atomic>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

namespace ferry {

namespace clang {
struct Location;
} // namespace clang

/// Both pointers must last until the kernel has been waited for.
struct Suspect {
  const char *Kernel = nullptr; ///< Its symbol. Null keeps the launch out of messages.
  const clang::Location *Where = nullptr;
};

/// One queue's kernels, each once. The thread that uses the queue writes it, and any may read it.
///
/// While there are several, the device writes each one's *mark* to a byte of pinned memory as it
/// starts. A fault stops the queue, so the last mark is the culprit's.
class alignas(64) KernelTrail {
public:
  bool isEmpty() const { return Count == 0; }
  bool isFull() const { return Count == Capacity; }

  /// Notes the first kernel, which needs no mark.
  void begin(Suspect First) { Latest = append(First); }
  /// Notes a later one; the trail must not be full. Returns its mark, unless it repeats the last.
  std::optional<uint8_t> add(Suspect Next);
  /// Takes back the latest kernel, whose launch was refused.
  void withdraw() { Count.store(CountBefore, std::memory_order_release); }
  /// All kernels have ended well.
  void clear() {
    if (Count > 1) [[unlikely]]
      resetMarks();
    Count.store(0, std::memory_order_release);
  }

  /// Where the marks go. Null until it is set.
  uint8_t *markAddress() const { return Mark; }
  void setMarkAddress(uint8_t *Pinned) { Mark = new (Pinned) uint8_t(FirstMark); }
  /// A kernel could not be given its mark, so the last mark proves nothing.
  void distrustMarks() { AreMarksComplete = false; }

  /// Appends the kernels that may be running.
  void collect(std::vector<Suspect> &Into) const;

private:
  static constexpr uint8_t Capacity = 128;
  static constexpr uint8_t FirstMark = 1;

  struct Entry {
    std::atomic<const char *> Kernel;
    std::atomic<const clang::Location *> Where;
  };

  uint8_t append(Suspect Next) {
    CountBefore = Count;
    Entries[CountBefore].Kernel.store(Next.Kernel, std::memory_order_relaxed);
    Entries[CountBefore].Where.store(Next.Where, std::memory_order_relaxed);
    Count.store(CountBefore + 1, std::memory_order_release);
    return CountBefore;
  }
  void resetMarks();

  std::atomic<uint8_t> Count = 0;
  uint8_t CountBefore = 0; ///< Before the latest launch.
  uint8_t Latest = 0;
  std::atomic<bool> AreMarksComplete = true;
  std::atomic<uint8_t *> Mark = nullptr;
  std::array<Entry, Capacity> Entries{}; ///< In the order of their marks.
};

/// The trails of one device's queues. Any thread may call any function, holding any other lock.
class KernelTrails {
public:
  /// The result lasts as long as this object.
  KernelTrail &add();

  /// Turns a kernel's fault into a final error that names the kernel, or those that it may be. Any
  /// other error passes through, as does a fault while no kernel is on a trail.
  llvm::Error blame(llvm::Error Err, int32_t DeviceNumber) const;

private:
  std::vector<Suspect> suspects() const;

  mutable std::mutex Mutex;
  std::list<KernelTrail> Trails;
};

} // namespace ferry

#endif // FERRY_DEVICE_KERNELTRAIL_H
