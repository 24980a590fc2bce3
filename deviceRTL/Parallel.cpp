/// \file
/// Parallel regions. The pass plugin knows where each one stands, and picks the entry point.
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Schedule.h"
#include "deviceRTL/SharedStack.h"

using namespace ferry;

using RegionBody = void (*)(void **Arguments);

/// What the main thread of a Forked team leaves for the waiting ones.
struct Posting {
  uint32_t Region;
  uint32_t Threads;
  Controls Settings;
  RegionBody Body; ///< This and Arguments serve orphaned regions only.
  void **Arguments;
};

extern "C" {
FERRY_SHARED Posting __ferry_posting;
}

namespace {

Posting &posting() { return arch::shared(__ferry_posting); }

/// Requested is -1 without a num_threads clause.
uint32_t threadsFor(int32_t Condition, int32_t Requested) {
  const Controls &Settings = context().Settings;
  if (!Condition || !Settings.MaxActiveLevels)
    return 1;
  uint32_t Wanted = Requested > 0 ? Requested : Settings.NumThreads;
  return Wanted && Wanted < arch::blockSize() ? Wanted : arch::blockSize();
}

/// Of a copy in one piece, the members that a kernel never uses may stay on its stack.
[[gnu::always_inline]] inline void copyWords(Context &To, const Context &From) {
  using Word [[gnu::may_alias]] = uint32_t;
#pragma unroll
  for (uint32_t Index = 0; Index < sizeof To / sizeof(Word); ++Index)
    reinterpret_cast<Word *>(&To)[Index] = reinterpret_cast<const Word *>(&From)[Index];
}

/// Runs Body as thread number Thread of Threads.
[[gnu::always_inline]] inline void runAs(uint32_t Thread, uint32_t Threads,
                                         const Controls &Settings, RegionBody Body,
                                         void **Arguments) {
  Context &Now = context();
  Context Outer;
  copyWords(Outer, Now);
  Now.Settings = Settings;
  Now.Thread = Thread;
  Now.Threads = Threads;
  Now.Task = TaskKind::Implicit;
  ++Now.Level;
  if (Threads > 1) {
    Now.ActiveLevel = Now.Level;
    Now.ActiveThreads = Threads;
  }
  Body(Arguments);
  copyWords(Now, Outer);
}

[[gnu::always_inline]] inline void runOnBlock(uint32_t Threads, const Controls &Settings,
                                              RegionBody Body, void **Arguments) {
  if (Threads == arch::blockSize() || arch::threadInBlock() < Threads)
    runAs(arch::threadInBlock(), Threads, Settings, Body, Arguments);
}

void post(uint32_t Region, uint32_t Threads) {
  posting().Region = Region;
  posting().Threads = Threads;
  posting().Settings = context().Settings;
  resetPartialBarrier();
}

} // namespace

extern "C" {

/// The whole block calls this. Join is false when nothing after the region depends on it.
void __ferry_parallel_lockstep(int32_t Condition, int32_t Requested, RegionBody Body,
                               void **Arguments, bool Join) {
  uint32_t Threads = threadsFor(Condition, Requested);
  bool Partial = Threads != arch::blockSize();
  if (Partial) {
    if (arch::threadInBlock() == 0)
      resetPartialBarrier();
    arch::syncBlock();
  }
  runOnBlock(Threads, context().Settings, Body, Arguments);
  if (Join || Partial)
    arch::syncBlock();
}

void __ferry_sync_block() { arch::syncBlock(); }

/// Says whether the last iteration of a flattened loop falls to this team, in the region to come.
void __ferry_find_last_team(int32_t *IsLast, uint64_t Iteration, int32_t Condition,
                            int32_t Requested) {
  uint32_t Stretch = threadsFor(Condition, Requested);
  if (__ferry_twin() == abi::Twin::Narrow)
    Stretch = stretchOfTeam(Iteration, arch::gridSize(), Stretch);
  *IsLast = Iteration / Stretch % arch::gridSize() == arch::blockInGrid();
}

/// A region inside another has one thread.
void __ferry_parallel_nested(RegionBody Body, void **Arguments) {
  runAs(0, 1, context().Settings, Body, Arguments);
}

/// A region in a function that any thread may call.
void __ferry_parallel_orphaned(int32_t Condition, int32_t Requested, RegionBody Body,
                               void **Arguments, uint32_t Count) {
  uint32_t Threads = context().canFork() ? threadsFor(Condition, Requested) : 1;
  if (Threads > 1) {
    post(abi::OrphanedRegion, Threads);
    posting().Body = Body;
    posting().Arguments = static_cast<void **>(__ferry_push_shared(Count * sizeof(void *)));
    for (uint32_t I = 0; I < Count; ++I)
      posting().Arguments[I] = Arguments[I];
    arch::syncBlock();
  }
  runAs(0, Threads, context().Settings, Body, Arguments);
  if (Threads > 1) {
    arch::syncBlock();
    __ferry_pop_shared(posting().Arguments, Count * sizeof(void *));
  }
}

// The steps of the loop into which the pass plugin turns a Forked kernel. A plain region has the
// whole block and the initial controls, so only its number is posted.

bool __ferry_is_main_thread() { return arch::threadInBlock() == 0; }

void __ferry_post_plain_region(uint32_t Region) { posting().Region = Region; }

void __ferry_post_region(uint32_t Region, int32_t Condition, int32_t Requested) {
  post(Region, threadsFor(Condition, Requested));
}

uint32_t __ferry_await_region() {
  arch::syncBlock();
  return posting().Region;
}

void __ferry_run_plain_region(RegionBody Body, void **Arguments) {
  runOnBlock(arch::blockSize(), context().Settings, Body, Arguments);
  arch::syncBlock();
}

void __ferry_run_region(RegionBody Body, void **Arguments) {
  runOnBlock(posting().Threads, posting().Settings, Body, Arguments);
  arch::syncBlock();
}

void __ferry_run_orphaned_region() { __ferry_run_region(posting().Body, posting().Arguments); }

} // extern "C"
