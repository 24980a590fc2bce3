/// \file
/// What the stream keeps for one host thread: its number, the events that have ended but are not
/// yet recorded, and its idle timers.
#ifndef FERRY_TRACE_LANE_H
#define FERRY_TRACE_LANE_H

#include "libomptarget/trace/Timer.h"

#include "llvm/ADT/DenseMap.h"

#include <map>
#include <mutex>
#include <vector>

namespace ferry::trace {

/// A lane is never freed: when its thread ends, it goes to the next new one. Any thread may deliver
/// its events.
class alignas(128) Lane {
public:
  /// See `recall`.
  struct Answers {
    uint64_t Generation = 0;
    llvm::DenseMap<std::pair<const void *, uint64_t>, uintptr_t> ByQuestion{};
  };

  static Lane &mine();
  static std::vector<Lane *> all();

  uint32_t number() const { return Number; }
  /// These two are for the lane's own thread.
  Answers &answers() { return Memory; }
  uint64_t nextId() { return ++LastId; }

  /// Returns how many events are waiting now.
  size_t add(const Event &Ended, Timer Clock);
  /// Records the waiting events, up to the first whose timer still runs at Deadline.
  void deliver(uint64_t Deadline = 0);
  /// Records the waiting events, without a time for those whose timers still run.
  void abandonTimers();

  /// Null if the lane has none to spare.
  ferry_timer *takeTimer(ferry_device *Device);
  std::optional<Interval> read(const Timer &Clock);
  void destroyTimers(ferry_device *Device);

private:
  struct Tenancy;
  struct Waiting {
    Event Ended;
    Timer Clock;
  };

  explicit Lane(uint32_t Number);
  static Lane &take();
  void giveBack() const;
  std::optional<Interval> readLocked(const Timer &Clock, uint64_t Deadline);
  void recordUpTo(size_t End);

  const uint32_t Number;
  uint64_t LastId;
  Answers Memory;

  std::mutex Mutex; ///< Guards all that follows.
  std::vector<Waiting> Backlog;
  size_t Recorded = 0; ///< So many at the front of Backlog are done with.
  std::map<ferry_device *, std::vector<Timer>> IdleTimers;
};

} // namespace ferry::trace

#endif // FERRY_TRACE_LANE_H
