#include "libomptarget/device/Pins.h"

#include <algorithm>
#include <sys/mman.h>

namespace ferry {

struct Pins::Pin {
  Pin(const Plugin &Driver, ferry_device *Device, HostRange Pages)
      : Driver(Driver), Device(Device), Pages(Pages) {}

  ~Pin() {
    if (Forks.inChild() || Driver->unpin(Device, Pages.address()) != FERRY_OK)
      return;
    const std::scoped_lock Lock(all().Mutex);
    all().ByEnd.erase(Pages.End);
  }

  /// After a fork, the parent's next write may move it to a copy of a page that the driver holds.
  bool serves(const Plugin &Other) const { return Driver == Other && !Forks.hasForked(); }

  const Plugin Driver;
  ferry_device *const Device;
  const HostRange Pages;
  const ForkTracker Forks;
};

Pins &Pins::all() {
  static Pins &Only = *new Pins; // Outlives static destructors.
  return Only;
}

void Pins::lock(const Plugin &Driver, ferry_device *Device, uintptr_t Key, HostRange Range) {
  if (Range.size() < MinBytes || Forks.inChild())
    return;
  const std::scoped_lock Lock(Mutex);
  // With the outer pages the range moves in one call, but a neighbour may have pinned those.
  for (const HostRange Pages : {Range.outerPages(), Range.innerPages()}) {
    if (const auto Next = ByEnd.upper_bound(Pages.Begin);
        Next != ByEnd.end() && Next->second.Begin < Pages.End) {
      if (Next->second.Begin > Pages.Begin || Next->first < Pages.End)
        continue;
      ByKey.emplace(Key, Next->second.Held.lock());
      return;
    }
    // A driver may hide pinned pages from children, which would then crash on their own heap.
    const auto NoForks = ForkTracker::holdForks();
    if (Driver->pin(Device, Pages.address(), Pages.size()) != FERRY_OK)
      continue;
    madvise(Pages.address(), Pages.size(), MADV_DOFORK);
    ByEnd[Pages.End] = {Pages.Begin, ByKey[Key] = std::make_shared<Pin>(Driver, Device, Pages)};
    return;
  }
}

void Pins::unlock(uintptr_t Key) {
  if (Forks.inChild())
    return;
  decltype(ByKey)::node_type Removed; // Goes after the lock, which its destructor takes.
  const std::scoped_lock Lock(Mutex);
  Removed = ByKey.extract(Key);
}

Pins::Segment Pins::firstSegment(const Plugin &Driver, ferry_device *Device, HostRange Range) {
  if (Forks.inChild())
    return {Range};
  {
    const std::scoped_lock Lock(Mutex);
    if (const auto Next = ByEnd.upper_bound(Range.Begin); Next != ByEnd.end()) {
      const bool IsInside = Next->second.Begin <= Range.Begin;
      Range.End = std::min(Range.End, IsInside ? Next->first : Next->second.Begin);
      if (std::shared_ptr<Pin> Use = IsInside ? Next->second.Held.lock() : nullptr; IsInside)
        return {Range, Use && Use->serves(Driver), std::move(Use)};
    }
  }
  return {Range, Range.size() >= MinBytes && Driver->isPinned &&
                     Driver->isPinned(Device, Range.address(), Range.size())};
}

} // namespace ferry
