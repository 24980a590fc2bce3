/// \file
/// The first and last steps of every kernel: the context, and the parcel of small mapped items.
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Counters.h"

using namespace ferry;

namespace {

using Piece = uint32_t __attribute__((ext_vector_type(4)));
static_assert(sizeof(Piece) == abi::ParcelAlignment);

void copyTogether(void *To, const void *From, uint32_t Bytes) {
#pragma nounroll
  for (uint32_t I = arch::threadInBlock(); I < Bytes / sizeof(Piece); I += arch::blockSize())
    static_cast<Piece *>(To)[I] = static_cast<const Piece *>(From)[I];
}

/// As copyTogether, but with two loads in flight, since each takes over a microsecond.
void fetchTogether(void *To, const void *From, uint32_t Bytes) {
  const uint32_t Half = (Bytes / sizeof(Piece) + 1) / 2, Rest = Bytes / sizeof(Piece) - Half;
#pragma nounroll
  for (uint32_t I = arch::threadInBlock(); I < Half; I += arch::blockSize()) {
    const Piece First = static_cast<const Piece *>(From)[I];
    const Piece Second = static_cast<const Piece *>(From)[I + Rest];
    static_cast<Piece *>(To)[I] = First;
    if (I + Rest >= Half)
      static_cast<Piece *>(To)[I + Rest] = Second;
  }
}

void unpackParcel(const abi::LaunchBlock &Launch) {
  if (Launch.Inbox)
    fetchTogether(Launch.Parcel, Launch.Inbox, Launch.InBytes);
  else
    copyTogether(Launch.Parcel, Launch.Inline, Launch.InBytes);
}

/// The first block to run unpacks. Waiting for a chosen block could hang, as it may not be
/// resident.
void receiveParcel(const abi::LaunchBlock &Launch) {
  bool Leader = arch::threadInBlock() == 0, Alone = arch::gridSize() == 1;
  bool Unpacks = Alone || Launch.NeededLate ||
                 arch::anyInBlock(Leader && atomic::exchange(counters(Launch).ParcelClaimed,
                                                             Launch.Ticket) != Launch.Ticket);
  if (Unpacks) {
    unpackParcel(Launch);
  } else if (Leader) {
    while (atomic::load(counters(Launch).ParcelArrived) != Launch.Ticket) {
    }
    arch::fenceDevice();
  }
  arch::syncBlock();
  if (Unpacks && Leader && !Alone && !Launch.NeededLate) {
    arch::fenceDevice();
    atomic::store(counters(Launch).ParcelArrived, Launch.Ticket);
  }
}

abi::TimedSignal &times(const abi::LaunchBlock &Launch) {
  return *reinterpret_cast<abi::TimedSignal *>(Launch.Signal);
}

void reportStart(const abi::LaunchBlock &Launch) {
  if (Launch.StartMark)
    atomic::store(*static_cast<uint8_t *>(Launch.Outbox), Launch.StartMark);
  if (Launch.Timed != abi::Timing::None)
    times(Launch).Begin = arch::nanoseconds();
}

/// The last block to end returns the parcel, then tells the host.
void reportToHost(const abi::LaunchBlock &Launch) {
  bool Leader = arch::threadInBlock() == 0, Alone = arch::gridSize() == 1;
  if (Launch.Timed == abi::Timing::ByLastTeam) {
    Alone = arch::blockInGrid() + 1 == arch::gridSize();
    if (!Alone)
      return;
  }
  arch::syncBlock();
  bool Last = Alone || context().Rank == FinishRank::Last ||
              (Leader && arrivesLast(counters(Launch).Finished, arch::gridSize()));
  if (Launch.OutBytes && arch::anyInBlock(Last)) {
    copyTogether(Launch.Outbox, static_cast<char *>(Launch.Parcel) + Launch.OutOffset,
                 Launch.OutBytes);
    arch::syncBlock();
  }
  if (Last && Leader && Launch.Signal) {
    if (Launch.Timed != abi::Timing::None)
      times(Launch).End = arch::nanoseconds();
    arch::fenceSystem();
    atomic::store(*Launch.Signal, Launch.Ticket);
  }
}

} // namespace

extern "C" {

void __ferry_init_context(abi::Execution Mode) {
  constexpr uint32_t StaticSchedule = 1;
  context() = {.Mode = Mode,
               .Threads = 1,
               .Settings = {.MaxActiveLevels = 1, .ScheduleKind = StaticSchedule}};
}

/// The whole block calls this and __ferry_end_kernel.
void __ferry_begin_kernel(const abi::LaunchBlock *Launch) {
  if (!Launch->InBytes && arch::blockInGrid() != 0) [[likely]]
    return;
  if (arch::blockInGrid() == 0 && arch::threadInBlock() == 0)
    reportStart(*Launch);
  // The reduction's own count tells its last block that the first has unpacked a late parcel.
  if (Launch->InBytes && !(Launch->NeededLate && arch::blockInGrid() != 0))
    receiveParcel(*Launch);
}

void __ferry_end_kernel(const abi::LaunchBlock *Launch) {
  if ((Launch->OutBytes || Launch->Signal) && context().Rank != FinishRank::Earlier) [[unlikely]]
    reportToHost(*Launch);
}

} // extern "C"
