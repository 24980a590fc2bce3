#include "libomptarget/device/PinCache.h"

#include "libomptarget/device/PageWatcher.h"

#include <algorithm>
#include <sys/mman.h>

namespace ferry {

struct Pin {
  HostRange Pages;
  uintptr_t Origin; ///< The key of the history that led to this pin.
  Plugin Driver;
  ferry_device *Device;
  uint64_t Moves = 0;
  uint64_t LastUse = 0;
  uint32_t Users = 0;
  bool IsStale = false;
  bool IsLocked = false; ///< The program asked for it, and counts among the users.
};

namespace {

constexpr size_t MaxPins = 1024;
constexpr size_t MaxHistories = 4096;
constexpr uint32_t MaxMovesNeeded = 4096;
/// A pin that served fewer moves than this was not worth its cost.
constexpr uint64_t MovesToPayOff = 4;

/// An eighth of the machine's memory, so that the ranks on a node cannot lock all of it.
size_t defaultLimit() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize() / 8; }

bool pinPages(const Plugin &Driver, ferry_device *Device, HostRange Pages) {
  // A driver may hide pinned pages from children, which would then crash on their own heap.
  const auto NoForks = ForkTracker::holdForks();
  if (Driver->pin(Device, Pages.address(), Pages.size()) != FERRY_OK)
    return false;
  madvise(Pages.address(), Pages.size(), MADV_DOFORK);
  return true;
}

bool isPinnedByProgram(const Plugin &Driver, ferry_device *Device, HostRange Range) {
  return Driver->isPinned && Driver->isPinned(Device, Range.address(), Range.size());
}

} // namespace

void PinReleaser::operator()(Pin *Used) const {
  if (Cache->Forks.inChild())
    return;
  const std::scoped_lock Lock(Cache->Mutex);
  if (--Used->Users == 0 && Used->IsStale && Cache->Watcher)
    Cache->Watcher->wake();
}

void PinCache::History::backOff() {
  Moves = 0;
  MovesNeeded = std::min(MovesNeeded * 4, MaxMovesNeeded);
}

std::shared_ptr<PinCache> PinCache::shared() {
  struct Registry {
    std::mutex Mutex;
    std::weak_ptr<PinCache> Cache;
  };
  static Registry &Shared = *new Registry; // Outlives static destructors.

  const std::scoped_lock Lock(Shared.Mutex);
  std::shared_ptr<PinCache> Cache = Shared.Cache.lock();
  if (!Cache)
    Shared.Cache = Cache = std::make_shared<PinCache>(defaultLimit());
  return Cache;
}

PinCache::PinCache(size_t MaxBytes) : MaxBytes(MaxBytes) {}

PinCache::~PinCache() {
  if (Forks.inChild()) {
    // The watcher's descriptors still lead to the parent's monitor.
    [[maybe_unused]] const PageWatcher *Abandoned = Watcher.release();
    return;
  }
  trim();
  if (!Reaper)
    return;
  {
    const std::scoped_lock Lock(Mutex);
    Stopping = true;
  }
  Watcher->wake();
  pthread_join(*Reaper, nullptr);
}

llvm::SmallVector<Segment, 3> PinCache::plan(const Plugin &Driver, ferry_device *Device,
                                             HostRange Range) {
  llvm::SmallVector<Segment, 3> Segments;
  std::unique_lock Lock(Mutex, std::defer_lock);
  if (!Forks.inChild())
    Lock.lock();
  if (!Lock || !noticeLosses()) {
    Segments.push_back({Range});
    return Segments;
  }

  for (uintptr_t Next = Range.Begin; Next < Range.End; Next = Segments.back().Range.End) {
    const auto Position = firstEndingAfter(Next);
    if (Position == Pins.end() || Position->first > Next) {
      const uintptr_t Limit = Position == Pins.end() ? Range.End : Position->first;
      planGap(Driver, Device, {Next, std::min(Limit, Range.End)}, Segments);
      continue;
    }
    Pin &Holder = *Position->second;
    const HostRange Part{Next, std::min(Holder.Pages.End, Range.End)};
    const bool Usable = !Holder.IsStale && Holder.Driver == Driver;
    Segments.push_back(Usable ? segmentIn(Holder, Part) : Segment{Part});
  }
  return Segments;
}

/// Appends segments for a leading part of Gap, which touches no pin.
void PinCache::planGap(const Plugin &Driver, ferry_device *Device, HostRange Gap,
                       llvm::SmallVectorImpl<Segment> &Segments) {
  const bool IsLong = Gap.size() >= MinBytes;
  if (IsLong && isPinnedByProgram(Driver, Device, Gap)) {
    Segments.push_back({.Range = Gap, .IsPinned = true});
    return;
  }
  Pin *Fresh = IsLong ? tryPin(Driver, Device, Gap) : nullptr;
  if (!Fresh) {
    Segments.push_back({Gap});
    return;
  }
  if (Gap.Begin < Fresh->Pages.Begin)
    Segments.push_back({{Gap.Begin, Fresh->Pages.Begin}});
  Segments.push_back(segmentIn(
      *Fresh, {std::max(Gap.Begin, Fresh->Pages.Begin), std::min(Gap.End, Fresh->Pages.End)}));
}

Segment PinCache::segmentIn(Pin &Holder, HostRange Range) {
  ++Holder.Users;
  ++Holder.Moves;
  Holder.LastUse = ++Clock;
  return {.Range = Range, .IsPinned = true, .Use = PinUse(&Holder, {this})};
}

PinCache::History &PinCache::historyOf(uintptr_t Begin) {
  if (Histories.size() >= MaxHistories && !Histories.contains(Begin))
    Histories.clear();
  return Histories[Begin];
}

/// Counts a move of Gap, and pins it if its time has come.
Pin *PinCache::tryPin(const Plugin &Driver, ferry_device *Device, HostRange Gap) {
  if (History &Past = historyOf(Gap.Begin); ++Past.Moves + HeadStart < Past.MovesNeeded)
    return nullptr;

  // With the outer pages the whole range moves in one call. But those are shared with neighbours,
  // which the program may have pinned, or which may lie in a file, as data before .bss does.
  if (startWatching() && makeRoom(Gap.outerPages().size())) {
    for (const HostRange Pages : {Gap.outerPages(), Gap.innerPages()}) {
      if (!Watcher->watch(Pages))
        continue;
      if (Pin *Added = addPin(Driver, Device, Pages, Gap.Begin))
        return Added;
    }
  }
  historyOf(Gap.Begin).backOff();
  return nullptr;
}

/// Null if the driver refuses, as it does for pages that are pinned already.
Pin *PinCache::addPin(const Plugin &Driver, ferry_device *Device, HostRange Pages,
                      uintptr_t Origin) {
  if (!pinPages(Driver, Device, Pages))
    return nullptr;
  PinnedBytes += Pages.size();
  std::unique_ptr<Pin> &Entry = Pins[Pages.Begin];
  Entry = std::make_unique<Pin>(Pin{Pages, Origin, Driver, Device});
  return Entry.get();
}

void PinCache::lock(const Plugin &Driver, ferry_device *Device, HostRange Range) {
  if (Range.size() < MinBytes || Forks.inChild())
    return;
  const std::scoped_lock Lock(Mutex);
  noticeLosses();
  unpinIf([&](const Pin &Held) { return Held.Users == 0 && Held.Pages.overlaps(Range); });
  for (const HostRange Pages : {Range.outerPages(), Range.innerPages()}) {
    if (Pin *Added = addPin(Driver, Device, Pages, Range.Begin)) {
      Added->IsLocked = true;
      Added->Users = 1;
      return;
    }
  }
}

void PinCache::unlock(uintptr_t Begin) {
  if (Forks.inChild())
    return;
  const std::scoped_lock Lock(Mutex);
  const auto Found = std::ranges::find_if(Pins, [&](const auto &Entry) {
    return Entry.second->IsLocked && Entry.second->Origin == Begin;
  });
  if (Found == Pins.end())
    return;
  Pin &Held = *Found->second;
  Held.IsLocked = false;
  Held.IsStale = true; // Nothing watches its pages, so no later copy may use it.
  if (--Held.Users == 0)
    unpin(Found);
}

bool PinCache::holdsBriefly(HostRange Range) {
  if (Forks.inChild())
    return false;
  const std::scoped_lock Lock(Mutex);
  for (auto At = firstEndingAfter(Range.Begin); At != Pins.end() && At->first < Range.End; ++At)
    if (!At->second->IsLocked)
      return true;
  return false;
}

bool PinCache::makeRoom(size_t Bytes) {
  if (Bytes > MaxBytes)
    return false;
  while (PinnedBytes + Bytes > MaxBytes || Pins.size() >= MaxPins) {
    const auto Oldest = std::ranges::min_element(Pins, {}, [](const auto &Entry) {
      return std::pair(Entry.second->Users != 0, Entry.second->LastUse);
    });
    if (Oldest->second->Users != 0)
      return false;
    unpin(Oldest);
  }
  return true;
}

bool PinCache::startWatching() {
  if (!std::exchange(TriedWatching, true)) {
    Watcher = PageWatcher::create();
    // The first hold must come before exit can begin, and so from one of the program's threads.
    if (Watcher && holdExit())
      Reaper = startBackgroundThread("ferry-unpin", &PinCache::reap, this);
  }
  return Reaper.has_value();
}

/// Retires the pins whose pages have gone. False if others might have too.
bool PinCache::noticeLosses() {
  bool AnyStale = false;
  const auto MarkStale = [&](HostRange Lost) {
    for (auto At = firstEndingAfter(Lost.Begin); At != Pins.end() && At->first < Lost.End; ++At)
      AnyStale = At->second->IsStale = true;
  };
  const bool Complete = !Watcher || Watcher->takeLosses(MarkStale);
  // After a fork, the parent's next write may move it to a copy of a page that the driver holds.
  if (Forks.takeFork())
    MarkStale(HostRange::everything());
  if (AnyStale)
    unpinIf([](const Pin &Held) { return Held.IsStale && Held.Users == 0; });
  return Complete;
}

PinCache::PinMap::iterator PinCache::firstEndingAfter(uintptr_t Address) {
  const auto Later = Pins.upper_bound(Address);
  if (Later != Pins.begin() && std::prev(Later)->second->Pages.End > Address)
    return std::prev(Later);
  return Later;
}

void PinCache::unpinIf(llvm::function_ref<bool(const Pin &)> Condition) {
  for (auto At = Pins.begin(); At != Pins.end();)
    At = Condition(*At->second) ? unpin(At) : std::next(At);
}

PinCache::PinMap::iterator PinCache::unpin(PinMap::iterator Position) {
  Pin &Held = *Position->second;
  if (Held.Driver->unpin(Held.Device, Held.Pages.address()) != FERRY_OK) {
    // Were it forgotten, it would pass for the program's own pin, also after its pages have gone.
    Held.IsStale = true;
    ++Held.Users;
    return std::next(Position);
  }
  PinnedBytes -= Held.Pages.size();
  if (Held.Moves < MovesToPayOff)
    historyOf(Held.Origin).backOff();
  else
    Histories.erase(Held.Origin);
  return Pins.erase(Position);
}

/// A stale pin holds memory that the program has freed, and would mislead the program's own driver
/// calls, so it cannot be left until the next copy.
void *PinCache::reap(void *Self) {
  auto &Cache = *static_cast<PinCache *>(Self);
  while (true) {
    Cache.Watcher->awaitLosses();
    const std::scoped_lock Lock(Cache.Mutex);
    if (Cache.Stopping)
      return nullptr;
    const auto Running = holdExit();
    if (!Running)
      continue;
    Cache.noticeLosses();
    Cache.unpinIf([](const Pin &Held) { return Held.IsStale && Held.Users == 0; });
  }
}

void PinCache::trim() {
  if (Forks.inChild())
    return;
  const std::scoped_lock Lock(Mutex);
  unpinIf([](const Pin &Held) { return Held.Users == 0; });
}

void PinCache::forget(ferry_device *Device) {
  if (Forks.inChild())
    return;
  const std::scoped_lock Lock(Mutex);
  unpinIf([&](const Pin &Held) { return Held.Device == Device; });
}

} // namespace ferry
