#include "libomptarget/device/CopyTracer.h"

#include "libomptarget/trace/Intervals.h"
#include "libomptarget/trace/Stream.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <numeric>

namespace ferry {
namespace {

/// A transfer in very many copies reads its timers as it goes, so that it needs few.
constexpr size_t CopiesPerReading = 64;

/// Times a queue's copies while it lives, and shares each one's time among the moves in it.
class CopyMeter final : public QueueObserver {
public:
  CopyMeter(Queue &Through, std::span<const Move> Moves)
      : Through(Through), Outer(Through.observe(this)), Moves(Moves), Times(Moves.size()),
        ByDevice(Moves.size()) {
    std::iota(ByDevice.begin(), ByDevice.end(), 0);
    std::ranges::sort(ByDevice, {}, [&](size_t Index) { return Moves[Index].Device; });
  }
  /// Timers are left only after a failure, which may have kept their copies from ever running.
  ~CopyMeter() {
    Through.observe(Outer);
    for (const Copy &Each : Running)
      if (!trace::readTimer(Each.Clock))
        Each.Clock.Driver->destroyTimer(Each.Clock.Handle);
  }

  void willMove(const void *OnDevice, size_t Size) override {
    if (++Copies % CopiesPerReading == 0)
      readTimers();
    if (trace::Timer Clock = Through.timeNext())
      Running.push_back({Clock, reinterpret_cast<uintptr_t>(OnDevice), Size});
  }

  void willStage(const void *OnDevice) override {
    Staged.insert(reinterpret_cast<uintptr_t>(OnDevice));
  }
  bool wasStaged(const Move &Which) const { return Staged.contains(Which.Device); }

  void readTimers() {
    auto Next = Running.begin();
    for (; Next != Running.end(); ++Next) {
      std::optional<trace::Interval> Time = trace::readTimer(Next->Clock);
      if (!Time)
        break;
      share(*Next, *Time);
    }
    Running.erase(Running.begin(), Next);
  }

  /// For each move: from the start of its first copy, as long as all its shares.
  std::span<const trace::Interval> times() const { return Times; }

private:
  struct Copy {
    trace::Timer Clock;
    uintptr_t Device;
    size_t Size;
  };

  void share(const Copy &Done, trace::Interval Time) {
    if (Moves.size() == 1)
      return append(Times.front(), Time);
    auto BytesOf = [&](size_t Index) {
      const Move &Each = Moves[Index];
      uintptr_t Begin = std::max(Each.Device, Done.Device);
      return std::max(std::min(Each.Device + Each.Size, Done.Device + Done.Size), Begin) - Begin;
    };
    auto First = std::ranges::partition_point(ByDevice, [&](size_t Index) {
      return Moves[Index].Device + Moves[Index].Size <= Done.Device;
    });
    auto Beyond = std::find_if(First, ByDevice.end(), [&](size_t Index) {
      return Moves[Index].Device >= Done.Device + Done.Size;
    });
    trace::Divider Shares(Time,
                          std::transform_reduce(First, Beyond, size_t{0}, std::plus(), BytesOf));
    for (size_t Index : std::span(First, Beyond))
      append(Times[Index], Shares.next(BytesOf(Index)));
  }

  Queue &Through;
  QueueObserver *const Outer;
  const std::span<const Move> Moves;
  llvm::SmallVector<trace::Interval, 8> Times;
  llvm::SmallVector<size_t, 8> ByDevice; ///< Indices of Moves.
  llvm::SmallVector<Copy, 8> Running;
  llvm::SmallDenseSet<uintptr_t> Staged;
  size_t Copies = 0;
};

/// The moves of the item that starts at First.
std::span<const Move> itemAt(std::span<const Move> Moves, size_t First) {
  size_t Beyond = First + 1;
  while (Beyond < Moves.size() && Moves[Beyond].Continues)
    ++Beyond;
  return Moves.subspan(First, Beyond - First);
}

trace::Event eventFor(const trace::Event &Pattern, const Queue &Through,
                      std::span<const Move> Parts) {
  trace::Event Made = trace::makeEvent(Pattern.What, Pattern.Device);
  Made.Peer = Pattern.Peer;
  Made.Queue = Through.number();
  Made.Name = Parts.front().Name;
  Made.HostAddress = Parts.front().Host;
  Made.DeviceAddress = Parts.front().Device;
  Made.IsCarried = Parts.front().IsCarried;
  for (const Move &Each : Parts)
    Made.Bytes += Each.Size;
  return Made;
}

void addHash(trace::Event &Into, std::span<const Move> Parts) {
  constexpr uint64_t OddMultiplier = 0x9E3779B97F4A7C15;
  Into.HasHash = trace::needs().Hashes && !Parts.front().HasGaps &&
                 (Into.What == trace::Kind::Upload || Into.What == trace::Kind::Download);
  if (Into.HasHash)
    for (const Move &Each : Parts)
      Into.Hash = Into.Hash * OddMultiplier +
                  llvm::xxh3_64bits({reinterpret_cast<const uint8_t *>(Each.Host), Each.Size});
}

/// What a move counts for when the host's time is shared out: its time on the device, or its size
/// if the device has no clock.
uint64_t weightOf(const Move &Each, trace::Interval OnDevice, bool IsTimed) {
  if (Each.IsCarried)
    return 0;
  return IsTimed ? OnDevice.length() : Each.Size;
}

} // namespace

llvm::Error traceCopies(Queue &Through, const trace::Event &Pattern, std::span<const Move> Moves,
                        llvm::function_ref<llvm::Error()> Copy) {
  if (Moves.empty())
    return Copy();
  CopyMeter Meter(Through, Moves);
  trace::Event Next = eventFor(Pattern, Through, itemAt(Moves, 0));
  trace::begin(Next);
  if (llvm::Error Err = Copy())
    return Err;
  const trace::Interval OnHost{Next.OnHost.Begin, trace::now()};
  Meter.readTimers();

  const std::span<const trace::Interval> Times = Meter.times();
  const bool IsTimed = std::ranges::any_of(Times, &trace::Interval::length);
  uint64_t Total = 0;
  for (size_t Index = 0; Index < Moves.size(); ++Index)
    Total += weightOf(Moves[Index], Times[Index], IsTimed);
  trace::Divider Shares(OnHost, Total);

  for (size_t Index = 0; Index < Moves.size();) {
    const std::span<const Move> Parts = itemAt(Moves, Index);
    if (Index > 0) {
      Next = eventFor(Pattern, Through, Parts);
      trace::beginUntimed(Next);
    }
    uint64_t Weight = 0;
    for (const Move &Each : Parts) {
      Weight += weightOf(Each, Times[Index], IsTimed);
      append(Next.OnDevice, Times[Index++]);
    }
    Next.OnHost = Shares.next(Weight);
    Next.IsStaged = Meter.wasStaged(Parts.front());
    addHash(Next, Parts);
    trace::endUntimed(Next);
  }
  return llvm::Error::success();
}

} // namespace ferry
