#include "libomptarget/device/KernelClock.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/trace/Stream.h"

#include <algorithm>

namespace ferry {

constexpr size_t SlotsPerAllocation = 1024;

struct alignas(64) KernelClock::Slot {
  KernelClock *Clock;
  uint64_t LaunchedAt = 0;
  abi::TimedSignal Signal{};

  static Slot &of(ferry_timer *Timer) { return *reinterpret_cast<Slot *>(Timer); }
  bool isAnswered() { return std::atomic_ref(Signal.Ticket).load(std::memory_order_acquire) != 0; }
  void receiveFrom(abi::LaunchBlock &Block) {
    Block.Signal = &Signal.Ticket;
    Block.IsTimed = true;
  }
};

KernelClock::~KernelClock() {
  if (Probe && trace::isOn())
    trace::closeTimers(asDevice());
}

trace::Timer KernelClock::time(abi::LaunchBlock &Block, uint64_t Teams) {
  if (Block.Signal || Teams > abi::MaxParcelTeams || (Probe && !Probe->isAnswered()))
    return {};
  if (llvm::errorToBool(Owner.counters().moveInto(Block.Counters)))
    return {};
  if (!Probe) {
    Probe = newSlot();
    if (Probe)
      Probe->receiveFrom(Block);
    return {};
  }
  const trace::Timer Taken = trace::timeNext(timerFunctions(), asDevice(), nullptr);
  if (Taken)
    Slot::of(Taken.Handle).receiveFrom(Block);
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

// A kernel begins after its launch, and has ended by now. Each time that the offset between the
// clocks says otherwise, it is corrected, so it follows their drift.
trace::Interval KernelClock::place(const Slot &Done) {
  const abi::TimedSignal &Stamps = Done.Signal;
  const uint64_t Length = Stamps.End - std::min(Stamps.Begin, Stamps.End);
  const uint64_t Known = Offset.load(std::memory_order_relaxed);
  const uint64_t Expected = Known ? Stamps.Begin + Known : 0;
  const uint64_t Begin = std::max(std::min(Expected, trace::now() - Length), Done.LaunchedAt);
  Offset.store(Begin - Stamps.Begin, std::memory_order_relaxed);
  return {Begin, Begin + Length};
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
