/// \file
/// Reductions over a team's threads and over the league. The compiler supplies the functions that
/// move and combine a list of private values, so any type and operator works. The order of
/// combination depends only on the grid, so floating-point sums repeat from run to run.
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Counters.h"
#include "deviceRTL/Lock.h"

using namespace ferry;

/// Fetches the list from Distance lanes up and, if asked, combines it into this one.
using ShuffleFunction = void (*)(void *List, uint32_t Distance, bool Combine);
using WarpCopyFunction = void (*)(void *List, int32_t Warps);
using SlotFunction = void (*)(void *Slots, int32_t Index, void *List);

struct WarpValues {
  alignas(16) char Rows[arch::WarpSize][32];
};

struct ThreadValues {
  uint64_t Words[arch::MaxBlockSize];
};

extern "C" {
FERRY_SHARED WarpValues __ferry_warp_values;
FERRY_SHARED ThreadValues __ferry_thread_values;
[[gnu::weak]] uint32_t __ferry_turn_lock;
}

namespace {

struct Callbacks {
  ShuffleFunction Shuffle;
  WarpCopyFunction WarpCopy;
  SlotFunction StoreSlot;
  SlotFunction LoadSlot;
  SlotFunction CombineSlot;
};

/// Without warps to shuffle in, values pass through shared memory, as if a block were one warp.
constexpr bool HasShuffles = arch::WarpSize > 1;
constexpr uint32_t ShuffleWidth = HasShuffles ? arch::WarpSize : arch::MaxBlockSize;

constexpr uint32_t smaller(uint32_t A, uint32_t B) { return A < B ? A : B; }

/// The lanes of this warp that belong to the innermost region.
uint32_t lanesInRegion() {
  uint32_t Beyond = context().Threads - (arch::threadInBlock() & ~(arch::WarpSize - 1));
  return Beyond >= arch::WarpSize ? arch::AllLanes : (1U << Beyond) - 1;
}

/// Calls Move(Offset, Length) for each whole word, and then for the rest.
[[gnu::always_inline]] inline void inWords(uint32_t Bytes, uint32_t WordBytes, auto &Move) {
  for (uint32_t Word = 0; Word < Bytes / WordBytes; ++Word)
    Move(Word * WordBytes, WordBytes);
  if (Bytes % WordBytes)
    Move(Bytes - Bytes % WordBytes, Bytes % WordBytes);
}

[[gnu::always_inline]] inline void shuffleBytes(char *To, const char *From, uint32_t Bytes,
                                                uint32_t Distance, uint32_t Lanes) {
  auto Move = [&](uint32_t Offset, uint32_t Length) {
    uint32_t Word = 0;
    __builtin_memcpy(&Word, From + Offset, Length);
    Word = arch::readLaneAbove(Lanes, Word, Distance);
    __builtin_memcpy(To + Offset, &Word, Length);
  };
  inWords(Bytes, sizeof(uint32_t), Move);
}

/// As shuffleBytes, from any thread of the region.
[[gnu::always_inline]] inline void passBytes(char *To, const char *From, uint32_t Bytes,
                                             uint32_t Distance) {
  uint32_t Thread = arch::threadInBlock();
  auto &Words = arch::shared(__ferry_thread_values).Words;
  auto Move = [&](uint32_t Offset, uint32_t Length) {
    __builtin_memcpy(&Words[Thread], From + Offset, Length);
    barrier();
    __builtin_memcpy(To + Offset, &Words[(Thread + Distance) % arch::MaxBlockSize], Length);
    barrier();
  };
  inWords(Bytes, sizeof *Words, Move);
}

/// The steps of reduceThreads within a warp, for a number of Lanes that will be a constant.
[[gnu::always_inline]] inline void reduceLanes(void *List, uint32_t Lanes, const Callbacks &Use) {
  const uint32_t Lane = arch::threadInBlock() % ShuffleWidth;
  for (uint32_t Distance = 1; Distance < Lanes; Distance *= 2)
    Use.Shuffle(List, Distance, (Lane & (2 * Distance - 1)) == 0 && Lane + Distance < Lanes);
}

/// Leaves in thread 0 the total of the first Count threads. All threads of the region call this.
[[gnu::always_inline]] inline void reduceThreads(void *List, uint32_t Count, const Callbacks &Use) {
  uint32_t Thread = arch::threadInBlock(), Lane = Thread % ShuffleWidth;
  if (HasShuffles && hasFixedTeams() && Count == arch::blockSize() && Count % ShuffleWidth == 0) {
    reduceLanes(List, ShuffleWidth, Use);
    if (Count > ShuffleWidth) {
      Use.WarpCopy(List, Count / ShuffleWidth);
      if (Thread < ShuffleWidth)
        reduceLanes(List, Count / ShuffleWidth, Use);
    }
    return;
  }
#pragma nounroll
  for (;;) {
    uint32_t WarpBegin = Thread - Lane;
    uint32_t Lanes = WarpBegin < Count ? smaller(Count - WarpBegin, ShuffleWidth) : 0;
#pragma nounroll
    for (uint32_t Distance = 1; Distance < Lanes; Distance *= 2)
      Use.Shuffle(List, Distance, (Lane & (2 * Distance - 1)) == 0 && Lane + Distance < Lanes);
    if (!HasShuffles || Count <= ShuffleWidth)
      return;
    Count = (Count + ShuffleWidth - 1) / ShuffleWidth;
    Use.WarpCopy(List, Count);
  }
}

/// For kernels in which the whole block arrives. The last block combines every slot.
[[gnu::always_inline]] inline bool reduceBlocks(const abi::LaunchBlock &Launch, void *List,
                                                const Callbacks &Use, bool Closes) {
  uint32_t Thread = arch::threadInBlock(), Blocks = arch::gridSize();
  if (context().isSolo())
    reduceThreads(List, arch::blockSize(), Use);
  if (Closes) // The block's arrival must stand for the writes of all its threads.
    arch::syncBlock();
  if (Blocks == 1)
    return Thread == 0;
  if (Thread == 0)
    Use.StoreSlot(Launch.Slots, arch::blockInGrid(), List);
  bool Last = arch::anyInBlock(Thread == 0 && arrivesLast(counters(Launch).Reduced[0], Blocks));
  if (Closes)
    context().Rank = Last ? FinishRank::Last : FinishRank::Earlier;
  if (!Last)
    return false;
  if (Thread < Blocks)
    Use.LoadSlot(Launch.Slots, Thread, List);
#pragma nounroll
  for (uint32_t Slot = Thread + arch::blockSize(); Slot < Blocks; Slot += arch::blockSize())
    Use.CombineSlot(Launch.Slots, Slot, List);
  reduceThreads(List, smaller(Blocks, arch::blockSize()), Use);
  return Thread == 0;
}

/// For kernels in which only a team's main thread arrives. The last team of each small group
/// combines the group and goes on to the next round, so that no thread walks all the slots.
[[gnu::always_inline]] inline bool reduceMainThreads(const abi::LaunchBlock &Launch, void *List,
                                                     const Callbacks &Use) {
  // No grid may have more groups than there are counters for.
  const uint32_t FanIn = ReductionFanIn * ((arch::gridSize() - 1) / abi::MaxReducingTeams + 1);
  uint32_t *Arrivals = counters(Launch).Reduced;
  uint32_t Index = arch::blockInGrid(), Spacing = 1;
#pragma nounroll
  for (uint32_t Parties = arch::gridSize(); Parties > 1; Spacing *= FanIn) {
    uint32_t Group = Index / FanIn, First = Group * FanIn;
    uint32_t Members = smaller(Parties - First, FanIn);
    Use.StoreSlot(Launch.Slots, Index * Spacing, List);
    if (!arrivesLast(Arrivals[Group], Members))
      return false;
    Use.LoadSlot(Launch.Slots, First * Spacing, List);
#pragma nounroll
    for (uint32_t Member = 1; Member < Members; ++Member)
      Use.CombineSlot(Launch.Slots, (First + Member) * Spacing, List);
    Parties = (Parties + FanIn - 1) / FanIn;
    Arrivals += Parties;
    Index = Group;
  }
  return true;
}

} // namespace

extern "C" {

// The pass plugin builds its ShuffleFunction and WarpCopyFunction from these two.

void __ferry_shuffle_bytes(char *To, const char *From, uint32_t Bytes, uint32_t Distance) {
  if (!HasShuffles)
    return passBytes(To, From, Bytes, Distance);
  // A constant mask makes a much shorter instruction sequence.
  if (context().Threads % arch::WarpSize == 0)
    shuffleBytes(To, From, Bytes, Distance, arch::AllLanes);
  else
    shuffleBytes(To, From, Bytes, Distance, lanesInRegion());
}

/// Moves the value of each warp's first lane to the thread with that warp's number.
void __ferry_gather_warps(char *Value, uint32_t Bytes, uint32_t Warps) {
  uint32_t Thread = arch::threadInBlock();
  auto &Rows = arch::shared(__ferry_warp_values).Rows;
  for (uint32_t Done = 0; Done < Bytes; Done += sizeof *Rows) {
    uint32_t Length = smaller(Bytes - Done, sizeof *Rows);
    barrier();
    if (Thread % arch::WarpSize == 0)
      __builtin_memcpy(Rows[Thread / arch::WarpSize], Value + Done, Length);
    barrier();
    if (Thread < Warps)
      __builtin_memcpy(Value + Done, Rows[Thread], Length);
  }
}

int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(void *, uint64_t, void *List,
                                               ShuffleFunction Shuffle, WarpCopyFunction WarpCopy) {
  // A shuffle would wait for ever for a thread that has left. The total is undefined anyway.
  if (context().canLoseThreads() && (barrier(), isRegionCancelled()))
    return 0;
  if (context().Threads > 1)
    reduceThreads(List, context().Threads, {Shuffle, WarpCopy});
  return context().Thread == 0;
}

// The pass plugin picks one of these two for Clang's teams reduction.

/// Closes says that only the combining thread does anything afterwards.
int32_t __ferry_reduce_blocks(const abi::LaunchBlock *Launch, void *List, ShuffleFunction Shuffle,
                              WarpCopyFunction WarpCopy, SlotFunction Store, SlotFunction Load,
                              SlotFunction Combine, bool Closes) {
  // The callbacks use the barrier and the shuffles of a region.
  context().Threads = arch::blockSize();
  bool HoldsTotal = reduceBlocks(*Launch, List, {Shuffle, WarpCopy, Store, Load, Combine}, Closes);
  context().Threads = 1;
  return HoldsTotal;
}

int32_t __ferry_reduce_main_threads(const abi::LaunchBlock *Launch, void *List, SlotFunction Store,
                                    SlotFunction Load, SlotFunction Combine) {
  return reduceMainThreads(*Launch, List, {nullptr, nullptr, Store, Load, Combine});
}

// Around the update of the originals, where every thread that has values makes it. Those of a
// region all go round one loop: lanes that reach a block's barrier by different ways may hang.

void __ferry_lock_originals() { lock(__ferry_turn_lock); }
void __ferry_unlock_originals() { unlock(__ferry_turn_lock); }

int32_t __ferry_has_turn(uint32_t Turn) { return Turn == context().Thread; }

/// Says whether there is such a turn.
bool __ferry_await_turn(uint32_t Turn) {
  barrier();
  return Turn < context().Threads;
}

void *__kmpc_reduction_get_fixed_buffer() { return nullptr; }

} // extern "C"
