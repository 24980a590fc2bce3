#include "libomptarget/trace/Lane.h"

#include "libomptarget/support/PerThread.h"
#include "libomptarget/trace/Sinks.h"
#include "libomptarget/trace/Stream.h"

#include <sched.h>
#include <set>

namespace ferry::trace {
namespace {

/// A lane's ids start with its number, so that threads share no counter.
constexpr unsigned IdBitsPerLane = 44;

struct Roster {
  std::mutex Mutex;
  std::vector<Lane *> All;
  std::set<uint32_t> Free;
};

Roster &roster() {
  static Roster &Only = *new Roster;
  return Only;
}

} // namespace

Lane::Lane(uint32_t Number) : Number(Number), LastId(uint64_t{Number} << IdBitsPerLane) {}

struct Lane::Tenancy {
  Lane &Mine = take();

  ~Tenancy() { Mine.giveBack(); }
};

Lane &Lane::mine() { return PerThread<Tenancy>::get().Mine; }

Lane &Lane::take() {
  Roster &Known = roster();
  const std::scoped_lock Lock(Known.Mutex);
  if (Known.Free.empty())
    return *Known.All.emplace_back(new Lane(Known.All.size()));
  return *Known.All[Known.Free.extract(Known.Free.begin()).value()];
}

void Lane::giveBack() const {
  if (sinks().empty()) // In a forked child, whose locks may be held for ever.
    return;
  trace::deliver();
  const std::scoped_lock Lock(roster().Mutex);
  roster().Free.insert(Number);
}

std::vector<Lane *> Lane::all() {
  const std::scoped_lock Lock(roster().Mutex);
  return roster().All;
}

size_t Lane::add(const Event &Ended, Timer Clock) {
  const std::scoped_lock Lock(Mutex);
  Backlog.emplace_back(Ended, Clock);
  return Backlog.size() - Recorded;
}

void Lane::deliver(uint64_t Deadline) {
  const std::scoped_lock Lock(Mutex);
  size_t Ready = Recorded;
  for (; Ready < Backlog.size(); ++Ready) {
    Waiting &Next = Backlog[Ready];
    if (!Next.Clock)
      continue;
    std::optional<Interval> Time = readLocked(Next.Clock, Deadline);
    if (!Time)
      break;
    Next.Ended.OnDevice = *Time;
  }
  recordUpTo(Ready);
}

void Lane::abandonTimers() {
  const std::scoped_lock Lock(Mutex);
  recordUpTo(Backlog.size());
}

void Lane::recordUpTo(size_t End) {
  if (Recorded == End)
    return;
  {
    const std::scoped_lock Lock(recordMutex());
    for (; Recorded < End; ++Recorded)
      recordInSinks(Backlog[Recorded].Ended);
  }
  // Under a chain the backlog is never empty, and must not be moved up for each launch.
  if (2 * Recorded >= Backlog.size()) {
    Backlog.erase(Backlog.begin(), Backlog.begin() + Recorded);
    Recorded = 0;
  }
}

ferry_timer *Lane::takeTimer(ferry_device *Device) {
  const std::scoped_lock Lock(Mutex);
  std::vector<Timer> &Idle = IdleTimers[Device];
  if (Idle.empty())
    return nullptr;
  ferry_timer *Taken = Idle.back().Handle;
  Idle.pop_back();
  return Taken;
}

std::optional<Interval> Lane::read(const Timer &Clock) {
  const std::scoped_lock Lock(Mutex);
  return readLocked(Clock, 0);
}

std::optional<Interval> Lane::readLocked(const Timer &Clock, uint64_t Deadline) {
  Interval Time;
  ferry_status Status;
  while ((Status = Clock.Driver->readTimer(Clock.Handle, &Time.Begin, &Time.End)) ==
         FERRY_PENDING) {
    if (Deadline == 0 || now() >= Deadline)
      return std::nullopt;
    sched_yield();
  }
  if (Status != FERRY_OK) {
    Clock.Driver->destroyTimer(Clock.Handle);
    return Interval{};
  }
  IdleTimers[Clock.Device].push_back(Clock);
  return Time;
}

void Lane::destroyTimers(ferry_device *Device) {
  const std::scoped_lock Lock(Mutex);
  for (const Timer &Each : IdleTimers[Device])
    Each.Driver->destroyTimer(Each.Handle);
  IdleTimers.erase(Device);
}

} // namespace ferry::trace
