#include "libomptarget/device/KernelClock.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/trace/Stream.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr size_t SlotsPerAllocation = 1024;

/// Counting the teams of a large grid would slow the kernel.
abi::Timing chooseTiming(const abi::LaunchBlock &Block, const abi::KernelTraits &Traits,
                         uint64_t Teams) {
  if (Teams <= abi::MaxParcelTeams)
    return abi::Timing::ByCount;
  const bool IsEven = (Traits.Flags & abi::HasEvenTeams) && Block.OutBytes == 0;
  return IsEven ? abi::Timing::ByLastTeam : abi::Timing::None;
}

/// A kernel begins after its launch, and has ended by now.
trace::Interval placeNear(uint64_t Expected, const abi::TimedSignal &Stamps, uint64_t LaunchedAt) {
  const uint64_t Length = Stamps.End - std::min(Stamps.Begin, Stamps.End);
  const uint64_t Begin = std::max(std::min(Expected, trace::now() - Length), LaunchedAt);
  return {Begin, Begin + Length};
}

} // namespace

trace::Interval placeRecentKernel(const abi::TimedSignal &Stamps, uint64_t LaunchedAt) {
  return placeNear(UINT64_MAX, Stamps, LaunchedAt);
}

struct alignas(64) KernelClock::Slot {
  KernelClock *Clock;
  uint64_t LaunchedAt = 0;
  abi::TimedSignal Signal{};

  static Slot &of(ferry_timer *Timer) { return *reinterpret_cast<Slot *>(Timer); }
  bool isAnswered() { return std::atomic_ref(Signal.Ticket).load(std::memory_order_acquire) != 0; }
  void receiveFrom(abi::LaunchBlock &Block, abi::Timing How) {
    Block.Signal = &Signal.Ticket;
    Block.Timed = How;
  }
};

KernelClock::~KernelClock() {
  if (Probe && trace::isOn())
    trace::closeTimers(asDevice());
}

trace::Timer KernelClock::time(abi::LaunchBlock &Block, const abi::KernelTraits &Traits,
                               uint64_t Teams) {
  const abi::Timing How = chooseTiming(Block, Traits, Teams);
  if (Block.Signal || How == abi::Timing::None || (Probe && !Probe->isAnswered()))
    return {};
  if (llvm::errorToBool(Owner.counters().moveInto(Block.Counters)))
    return {};
  if (!Probe) {
    Probe = newSlot();
    if (Probe)
      Probe->receiveFrom(Block, How);
    return {};
  }
  const trace::Timer Taken = trace::timeNext(timerFunctions(), asDevice(), nullptr);
  if (Taken)
    Slot::of(Taken.Handle).receiveFrom(Block, How);
  return Taken;
}

KernelClock::Slot *KernelClock::newSlot() {
  if (Unused == 0) {
    const std::optional<void *> Memory = llvm::expectedToOptional(
        Owner.device().allocateTracked(FERRY_MEMORY_PINNED, SlotsPerAllocation * sizeof(Slot)));
    if (!Memory)
      return nullptr;
    NextUnused = static_cast<Slot *>(*Memory);
    Unused = SlotsPerAllocation;
  }
  --Unused;
  return new (NextUnused++) Slot{this};
}

// Each time that the offset between the clocks gives an impossible time it is corrected, so it
// follows their drift.
trace::Interval KernelClock::place(const Slot &Done) {
  const uint64_t Known = Offset.load(std::memory_order_relaxed);
  const trace::Interval Time =
      placeNear(Known ? Done.Signal.Begin + Known : 0, Done.Signal, Done.LaunchedAt);
  Offset.store(Time.Begin - Done.Signal.Begin, std::memory_order_relaxed);
  return Time;
}

const ferry_plugin &KernelClock::timerFunctions() {
  static constexpr ferry_plugin Table{.createTimer =
                                          [](ferry_device *Self, ferry_timer **Timer) {
                                            *Timer = reinterpret_cast<ferry_timer *>(
                                                reinterpret_cast<KernelClock *>(Self)->newSlot());
                                            return *Timer ? FERRY_OK : FERRY_OUT_OF_MEMORY;
                                          },
                                      .destroyTimer = [](ferry_timer *) { return FERRY_OK; },
                                      .timeNext =
                                          [](ferry_queue *, ferry_timer *Timer) {
                                            Slot::of(Timer).Signal = {};
                                            Slot::of(Timer).LaunchedAt = trace::now();
                                            return FERRY_OK;
                                          },
                                      .readTimer =
                                          [](ferry_timer *Timer, uint64_t *Begin, uint64_t *End) {
                                            Slot &Own = Slot::of(Timer);
                                            if (!Own.isAnswered())
                                              return FERRY_PENDING;
                                            const trace::Interval Time = Own.Clock->place(Own);
                                            *Begin = Time.Begin;
                                            *End = Time.End;
                                            return FERRY_OK;
                                          }};
  return Table;
}

} // namespace ferry
