#include "libomptarget/trace/Stream.h"

#include "libomptarget/trace/Lane.h"
#include "libomptarget/trace/Ranges.h"
#include "libomptarget/trace/Sinks.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cstdlib>
#include <utility>

namespace ferry::trace {
namespace {

/// A kernel reports its end a little before its timer stops.
constexpr uint64_t TimerPatience = 100'000'000;
/// A construct with very many items has them recorded in batches of this size.
constexpr size_t BatchEvents = 1024;

constinit thread_local const Event *Innermost = nullptr;
/// A sink that is recording may call a tool, and the tool may ask for a flush.
constinit thread_local bool IsDelivering = false;
/// Once exit handlers run, a driver may be gone before a postponed timer is read.
constinit std::atomic<bool> IsExiting = false;

constinit std::atomic<void (*)()> FirstDeviceHook = nullptr;

template <typename F> void whileDelivering(F Work) {
  if (IsDelivering)
    return;
  llvm::SaveAndRestore Busy(IsDelivering, true);
  Work();
}

void submit(const Event &Ended, Timer Clock) {
  if (!Clock && !needs().Records)
    return;
  if (Lane::mine().add(Ended, Clock) % BatchEvents == 0 || !Innermost)
    deliver();
}

void tellEnd(const Event &Work) {
  for (Sink *Each : sinks())
    Each->end(Work);
}

/// Exit handlers run newest first, so this one precedes those of every driver that has started.
void flushBeforeDriversEnd() {
  static const int Registered = std::atexit([] {
    IsExiting = true;
    if (isOn())
      flush();
  });
  (void)Registered;
}

} // namespace

Scope::Scope(const Event &Within) : Outer(std::exchange(Innermost, &Within)) {}

Scope::~Scope() {
  Innermost = Outer;
  if (Outer)
    return;
  if (IsExiting.load(std::memory_order_relaxed))
    flush();
  else if (!IsPostponed)
    deliver();
}

bool isInScope() { return Innermost != nullptr; }

Event makeEvent(Kind What, const DeviceFacts *Device) {
  Lane &Mine = Lane::mine();
  Event Made{.What = What, .Thread = Mine.number(), .Id = Mine.nextId(), .Device = Device};
  if (const Event *Within = Innermost) {
    Made.IsNowait = Within->IsNowait;
    Made.ConstructId = Within->ConstructId;
    Made.Where = Within->Where;
    Made.CodeAddress = Within->CodeAddress;
  }
  Made.Ranges = Made.ConstructId ? Innermost->Ranges : openRanges();
  return Made;
}

void beginUntimed(const Event &Work) {
  for (Sink *Each : sinks())
    Each->begin(Work);
}

void endUntimed(const Event &Work) {
  tellEnd(Work);
  submit(Work, {});
}

void begin(Event &Work) {
  beginUntimed(Work);
  Work.OnHost.Begin = now();
}

void end(Event &Work, Timer Clock) {
  Work.OnHost.End = now();
  tellEnd(Work);
  submit(Work, Clock);
}

void mark(Event Instant) {
  Instant.OnHost.Begin = Instant.OnHost.End = now();
  beginUntimed(Instant);
  endUntimed(Instant);
}

void recordOnly(const Event &Done) { submit(Done, {}); }

void list(Listing What, std::span<const Item> Items) {
  if (Innermost)
    for (Sink *Each : sinks())
      Each->list(What, *Innermost, Items);
}

void deliver() {
  whileDelivering([] { Lane::mine().deliver(); });
}

void flush() {
  whileDelivering([] {
    const uint64_t Deadline = now() + TimerPatience;
    for (Lane *Each : Lane::all())
      Each->deliver(Deadline);
  });
}

void finish(Ending How) {
  if (!isOn())
    return;
  flush();
  whileDelivering([&] {
    for (Lane *Each : Lane::all())
      Each->abandonTimers();
    const std::scoped_lock Lock(recordMutex());
    finishSinks(How);
  });
}

void beforeFirstDevice(void (*Hook)()) { FirstDeviceHook = Hook; }

void prepareForDevice() {
  static std::once_flag Once;
  if (void (*Hook)() = FirstDeviceHook)
    std::call_once(Once, Hook);
}

Timer timeNext(const ferry_plugin &Driver, ferry_device *Device, ferry_queue *Queue) {
  if (!needs().DeviceTimes || !Driver.createTimer)
    return {};
  ferry_timer *Handle = Lane::mine().takeTimer(Device);
  if (!Handle) {
    if (Driver.createTimer(Device, &Handle) != FERRY_OK)
      return {};
    flushBeforeDriversEnd();
  }
  if (Driver.timeNext(Queue, Handle) == FERRY_OK)
    return {&Driver, Device, Handle};
  Driver.destroyTimer(Handle);
  return {};
}

std::optional<Interval> readTimer(const Timer &Clock) { return Lane::mine().read(Clock); }

void closeTimers(ferry_device *Device) {
  flush();
  for (Lane *Each : Lane::all())
    Each->destroyTimers(Device);
}

} // namespace ferry::trace
