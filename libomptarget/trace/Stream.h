/// \file
/// How the runtime adds to the stream of events. Any thread may call any function, also during
/// static destruction. Ask isOn first, unless a comment says that it is done for you.
#ifndef FERRY_TRACE_STREAM_H
#define FERRY_TRACE_STREAM_H

#include "libomptarget/trace/Sink.h"
#include "libomptarget/trace/Timer.h"

#include <atomic>
#include <optional>

namespace ferry::trace {

[[gnu::visibility("hidden")]] inline constinit std::atomic<bool> HasSinks = false;

/// Whether any sink listens. This test is all that tracing costs while none does.
inline bool isOn() {
  return IsBuiltIn && __builtin_expect(HasSinks.load(std::memory_order_relaxed), false);
}

/// Unlike isOn, this stays true once the sinks have finished.
bool hasBeenOn();

/// What the sinks need between them.
Needs needs();

/// From Began until now. Began is 0, and the result empty, if tracing has only just come on.
inline Interval since(uint64_t Began) {
  const uint64_t Now = now();
  return {Began ? Began : Now, Now};
}

/// While it lives, the thread's events come from this construct or routine. Scopes nest.
class Scope {
public:
  /// The events share Within's site, code address, ConstructId and IsNowait.
  explicit Scope(const Event &Within);
  ~Scope();
  Scope(const Scope &) = delete;
  Scope &operator=(const Scope &) = delete;

  /// Leaves the records for the thread to deliver while its next kernel runs.
  void postponeRecords() { IsPostponed = true; }

private:
  const Event *const Outer;
  bool IsPostponed = false;
};

bool isInScope();

/// A new event of this thread, in its innermost scope.
Event makeEvent(Kind What, const DeviceFacts *Device);

/// These tell the sinks, and stamp Work.OnHost. The record waits for Clock, if that is set.
void begin(Event &Work);
void end(Event &Work, Timer Clock = {});
/// The same for work that keeps the times that it has been given.
void beginUntimed(const Event &Work);
void endUntimed(const Event &Work);
/// For something that takes no time.
void mark(Event Instant);
/// For what is no work of Ferry's: sinks hear of no begin and no end.
void recordOnly(const Event &Done);

/// Lists items of the innermost scope, which is a construct.
void list(Listing What, std::span<const Item> Items);

/// An event that lasts as long as this object. Asks isOn itself.
class Span {
public:
  /// Describe may fill in more of the event, and is called only if tracing is on.
  template <typename F> Span(Kind What, const DeviceFacts *Device, F Describe) {
    if (!isOn())
      return;
    Describe(Work.emplace(makeEvent(What, Device)));
    begin(*Work);
  }
  explicit Span(Kind What, const DeviceFacts *Device = nullptr)
      : Span(What, Device, [](Event &) {}) {}
  ~Span() {
    if (Work)
      end(*Work);
  }
  Span(const Span &) = delete;
  Span &operator=(const Span &) = delete;

  /// For what is only known at the end. Null if tracing is off.
  Event *event() { return Work ? &*Work : nullptr; }

private:
  std::optional<Event> Work;
};

/// Records this thread's events, as far as their timers have stopped. Call it when there is time.
void deliver();
/// Records the events of all threads, giving timers a moment to stop.
void flush();
/// Records all that is left, and finishes the sinks. Only the first call counts. Asks isOn itself.
void finish(Ending How);

/// Sets the function that prepareForDevice calls, the first time only.
void beforeFirstDevice(void (*Hook)());
/// A device is about to start, which is the last chance to add a sink that must see all of its
/// work. Call it also when tracing is off.
void prepareForDevice();

} // namespace ferry::trace

#endif // FERRY_TRACE_STREAM_H
