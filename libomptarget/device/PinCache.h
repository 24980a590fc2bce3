/// \file
/// Pins the ranges of the program's own memory that keep moving, so that they need no staging.
#ifndef FERRY_DEVICE_PINCACHE_H
#define FERRY_DEVICE_PINCACHE_H

#include "libomptarget/device/HostRange.h"
#include "libomptarget/device/Process.h"
#include "libomptarget/plugin/Plugin.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

namespace ferry {

class PageWatcher;
class PinCache;
struct Pin;

struct PinReleaser {
  PinCache *Cache = nullptr;
  void operator()(Pin *Used) const;
};
/// Keeps a pin in place while a copy uses it.
using PinUse = std::unique_ptr<Pin, PinReleaser>;

/// A part of a transfer that one driver call can move.
struct Segment {
  HostRange Range;
  bool IsPinned = false; ///< Otherwise the driver must not see these addresses.
  PinUse Use;            ///< Null also where the program has pinned the memory itself.
};

/// A pin never serves a copy after its pages have gone, and is removed soon after, by a background
/// thread. Where lost pages cannot be noticed, nothing is pinned. Any thread may call any function.
///
/// Lock order: this cache, then the hold on forks or exit, then the driver's own locks.
class PinCache {
public:
  /// Shorter ranges are not worth a pin, or a search for one.
  static constexpr size_t MinBytes = 256 << 10;
  /// Pinning and unpinning cost about as much as they save in three moves. Waiting for the third
  /// also spares an array that goes to the device and back just once.
  static constexpr uint32_t MovesBeforePinning = 3;

  /// The cache that all living devices share, since a page can be pinned only once.
  static std::shared_ptr<PinCache> shared();

  explicit PinCache(size_t MaxBytes);
  ~PinCache();
  PinCache(const PinCache &) = delete;
  PinCache &operator=(const PinCache &) = delete;

  /// Counts one move of Range and splits it, in order, at the edges of pins, which a copy must not
  /// cross. May pin, which takes milliseconds.
  llvm::SmallVector<Segment, 3> plan(const Plugin &Driver, ferry_device *Device, HostRange Range);

  /// From now on, a range is pinned when it first moves.
  void pinAtOnce() { HeadStart = MovesBeforePinning - 1; }
  /// Pins Range, if it is long enough and the driver agrees, until unlock is given its start. The
  /// memory must not be freed before then, so this needs no watch for lost pages.
  void lock(const Plugin &Driver, ferry_device *Device, HostRange Range);
  void unlock(uintptr_t Begin);
  /// Whether a pin that the cache may drop at any time touches Range.
  bool holdsBriefly(HostRange Range);

  /// Removes every pin that no copy uses.
  void trim();
  /// Removes the pins made through Device, which is about to close. No copy may use them.
  void forget(ferry_device *Device);

private:
  friend struct PinReleaser;
  using PinMap = std::map<uintptr_t, std::unique_ptr<Pin>>;

  /// What is known about the unpinned range that starts at some address.
  struct History {
    uint32_t Moves = 0;
    uint32_t MovesNeeded = MovesBeforePinning;
    void backOff();
  };

  void planGap(const Plugin &Driver, ferry_device *Device, HostRange Gap,
               llvm::SmallVectorImpl<Segment> &Segments);
  Segment segmentIn(Pin &Holder, HostRange Range);
  History &historyOf(uintptr_t Begin);
  Pin *tryPin(const Plugin &Driver, ferry_device *Device, HostRange Gap);
  Pin *addPin(const Plugin &Driver, ferry_device *Device, HostRange Pages, uintptr_t Origin);
  bool makeRoom(size_t Bytes);
  bool startWatching();
  bool noticeLosses();
  PinMap::iterator firstEndingAfter(uintptr_t Address);
  void unpinIf(llvm::function_ref<bool(const Pin &)> Condition);
  PinMap::iterator unpin(PinMap::iterator Position);
  static void *reap(void *Self);

  const size_t MaxBytes;
  std::atomic<uint32_t> HeadStart = 0; ///< Moves that every range is taken to have made.
  std::mutex Mutex;
  ForkTracker Forks;
  PinMap Pins; ///< By first address; they never overlap.
  size_t PinnedBytes = 0;
  uint64_t Clock = 0;
  llvm::DenseMap<uintptr_t, History> Histories;

  bool TriedWatching = false;
  bool Stopping = false;
  std::unique_ptr<PageWatcher> Watcher;
  std::optional<pthread_t> Reaper;
};

} // namespace ferry

#endif // FERRY_DEVICE_PINCACHE_H
