/// \file
/// Loops whose threads ask for one piece after another: dynamic, guided, runtime and ordered ones.
/// The pass plugin replaces the first argument of each call with a LoopState on the caller's stack.
#include "deviceRTL/DispatchedLoop.h"

#include "deviceRTL/Atomic.h"
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Schedule.h"

using namespace ferry;

struct LoopCounters {
  uint64_t Taken;
  uint32_t Turn;
  uint32_t Finished; ///< The threads that have found no piece left.
  uint32_t Owner;    ///< The number of the loop that may use them.
};

/// A loop has no barrier at its start, nor with `nowait` at its end, so threads may be in several.
/// Loops take these in turn, and only a thread that is this many ahead of another waits.
constexpr uint32_t LoopsAtOnce = 8;

struct LoopRing {
  LoopCounters Places[LoopsAtOnce + 1]; ///< The last is for setNextLoopApart.
};

struct LoopState {
  abi::Schedule Kind;
  bool HasCounters;
  uint64_t Base;
  uint64_t Span;
  uint64_t Chunk;
  Share<uint64_t> Mine; ///< What is left of this thread's part, for the static kinds.
};
static_assert(sizeof(LoopState) <= abi::LoopStateBytes);

extern "C" {
FERRY_SHARED LoopRing __ferry_loop_ring;
}

namespace {

/// Those of the loop that this thread began last.
LoopCounters &counters() {
  return arch::shared(__ferry_loop_ring)
      .Places[context().IsInLoopApart ? LoopsAtOnce : (context().LoopsBegun - 1) % LoopsAtOnce];
}

/// False if the region has been cancelled, and so some threads may never give them back.
bool takeCounters() {
  Context &Now = context();
  Now.IsInLoopApart = Now.IsNextLoopApart;
  Now.IsNextLoopApart = false;
  if (Now.IsInLoopApart)
    return true;
  for (const uint32_t Number = Now.LoopsBegun++; atomic::load(counters().Owner) != Number;
       arch::pause(20))
    if (isRegionCancelled())
      return false;
  arch::fenceBlock();
  return true;
}

void giveBackCounters() {
  LoopCounters &Own = counters();
  arch::fenceBlock();
  if (arch::countUp(&Own.Finished, context().Threads - 1) != context().Threads - 1)
    return;
  atomic::store<uint64_t>(Own.Taken, 0);
  atomic::store(Own.Turn, 0U);
  arch::fenceBlock();
  atomic::add(Own.Owner, LoopsAtOnce);
}

abi::Schedule scheduleFromControls(const Controls &Settings) {
  constexpr uint32_t Monotonic = 1U << 31;
  switch (Settings.ScheduleKind & ~Monotonic) {
  case 1:
    return Settings.ScheduleChunk > 0 ? abi::StaticChunked : abi::Static;
  case 2:
    return abi::Dynamic;
  case 3:
    return abi::Guided;
  default:
    return abi::Auto;
  }
}

void beginLoop(LoopState &Loop, int32_t Schedule, uint64_t Lower, uint64_t Upper, int64_t Chunk) {
  const Context &Now = context();
  Schedule &= ~abi::ScheduleModifiers;
  if (Schedule >= abi::OrderedScheduleOffset + abi::StaticChunked)
    Schedule -= abi::OrderedScheduleOffset;
  if (Schedule == abi::Runtime)
    Schedule = scheduleFromControls(Now.Settings), Chunk = Now.Settings.ScheduleChunk;
  if (Schedule == abi::Auto)
    Schedule = abi::StaticChunked, Chunk = 1;
  if (Now.Threads == 1)
    Schedule = abi::Static;

  Loop.Kind = static_cast<abi::Schedule>(Schedule);
  Loop.Base = Lower;
  Loop.Span = Upper - Lower;
  Loop.Chunk = endOfChunk<uint64_t>(0, Chunk > 0 ? Chunk : 1, Loop.Span) + 1;
  if (Schedule == abi::Static) {
    Loop.Mine = blockShare(Loop.Span, Now.Thread, Now.Threads);
    Loop.Chunk = Loop.Mine.Stride;
  } else if (Schedule == abi::StaticChunked) {
    Loop.Mine = chunkedShare(Loop.Span, Now.Thread, Now.Threads, Loop.Chunk);
  }
  Loop.HasCounters = Now.Threads > 1 && takeCounters();
  if (Now.Threads > 1 && !Loop.HasCounters)
    Loop.Kind = abi::Static, Loop.Mine.Chunks = 0;
}

/// Returns the first iteration of the next piece, which is past Span if there is none.
uint64_t takePiece(LoopState &Loop, uint64_t &Length) {
  uint64_t &Taken = counters().Taken;
  Length = Loop.Chunk;
  if (Loop.Kind == abi::Dynamic)
    return atomic::add(Taken, Length);
  if (Loop.Kind == abi::Guided) {
    // A stale count only makes the piece longer than it would have been.
    if (uint64_t Seen = atomic::load(Taken); Seen <= Loop.Span)
      Length = guidedChunk(Loop.Span - Seen + 1, context().Threads, Loop.Chunk);
    return atomic::add(Taken, Length);
  }
  if (!Loop.Mine.Chunks)
    return Loop.Span + 1;
  --Loop.Mine.Chunks;
  uint64_t First = Loop.Mine.First;
  Loop.Mine.First += Loop.Mine.Stride;
  return First;
}

template <class T>
int32_t nextPiece(LoopState &Loop, int32_t *IsLast, T *Lower, T *Upper, T *Stride) {
  uint64_t Length = 0, First = takePiece(Loop, Length);
  if (First > Loop.Span) {
    if (Loop.HasCounters)
      giveBackCounters();
    return 0;
  }
  uint64_t Last = endOfChunk(First, Length, Loop.Span);
  *IsLast = Last == Loop.Span;
  *Lower = Loop.Base + First;
  *Upper = Loop.Base + Last;
  *Stride = 1;
  context().Turn = First;
  return 1;
}

void awaitTurn() {
  if (context().Threads == 1)
    return;
  while (atomic::load(counters().Turn) != context().Turn)
    arch::pause(20);
  arch::fenceBlock();
}

/// Ends an iteration of an ordered loop, whether or not it met an ordered region.
void passTurn() {
  if (context().Threads == 1)
    return;
  awaitTurn();
  atomic::store(counters().Turn, ++context().Turn);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define FERRY_DISPATCH(Suffix, T)                                                                  \
  void __kmpc_dispatch_init_##Suffix(LoopState *Loop, int32_t, int32_t Schedule, T Lower, T Upper, \
                                     T, T Chunk) {                                                 \
    beginLoop(*Loop, Schedule, Lower, Upper, Chunk);                                               \
  }                                                                                                \
  int32_t __kmpc_dispatch_next_##Suffix(LoopState *Loop, int32_t, int32_t *IsLast, T *Lower,       \
                                        T *Upper, T *Stride) {                                     \
    return nextPiece(*Loop, IsLast, Lower, Upper, Stride);                                         \
  }                                                                                                \
  void __kmpc_dispatch_fini_##Suffix(LoopState *, int32_t) { passTurn(); }
// NOLINTEND(bugprone-macro-parentheses)

void ferry::setNextLoopApart() {
  if (context().Thread == 0)
    arch::shared(__ferry_loop_ring).Places[LoopsAtOnce] = {};
  context().IsNextLoopApart = true;
}

extern "C" {

/// At the start of each region that may come to such a loop.
void __ferry_prepare_dispatch() {
  if (context().Threads == 1)
    return;
  for (uint32_t Index = context().Thread; Index < LoopsAtOnce; Index += context().Threads)
    arch::shared(__ferry_loop_ring).Places[Index] = {.Owner = Index};
  barrier();
}

FERRY_DISPATCH(4, int32_t)
FERRY_DISPATCH(4u, uint32_t)
FERRY_DISPATCH(8, int64_t)
FERRY_DISPATCH(8u, uint64_t)
void __kmpc_dispatch_deinit(LoopState *, int32_t) {}

void __kmpc_ordered(void *, int32_t) { awaitTurn(); }
void __kmpc_end_ordered(void *, int32_t) {}

} // extern "C"
