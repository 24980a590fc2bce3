/// \file
/// What a GPU thread knows of its place in the OpenMP program.
///
/// The context is a local variable of the kernel. The pass plugin inlines the runtime there, so in
/// most kernels the context dissolves into constants and costs nothing.
#ifndef FERRY_DEVICERTL_CONTEXT_H
#define FERRY_DEVICERTL_CONTEXT_H

#include "abi/DeviceInterface.h"
#include "abi/KernelAbi.h"
#include "deviceRTL/Arch.h"

namespace ferry {

/// The control variables that a program can set and that parallel regions inherit.
struct Controls {
  uint32_t NumThreads; ///< 0 for the whole block.
  uint32_t MaxActiveLevels;
  uint32_t ScheduleKind; ///< An omp_sched_t.
  int32_t ScheduleChunk;
};

enum class TaskKind : uint32_t { Implicit, Explicit, Final };

/// Whether a block is the last of its grid to end, where a reduction has already found that out.
enum class FinishRank : uint32_t { Unknown, Earlier, Last };

struct Context {
  abi::Execution Mode;
  uint32_t Thread;  ///< In the innermost parallel region.
  uint32_t Threads; ///< Of that region: the first so many of the block, or this one alone.
  uint32_t Level;
  uint32_t ActiveLevel; ///< The one level with several threads, or 0.
  uint32_t ActiveThreads;
  uint32_t Turn; ///< The iteration that this thread is at in an ordered loop.
  Controls Settings;
  TaskKind Task;
  FinishRank Rank;
  /// How many of the taskgroups that are open lie in, or are, a cancelled one.
  uint32_t CancelledGroups;
  bool IsCancellable; ///< Whether the region with several threads may be cancelled.
  // Of the dispatched loops of that region:
  bool IsNextLoopApart;
  bool IsInLoopApart;
  uint32_t LoopsBegun;

  bool canLoseThreads() const { return IsCancellable && Threads > 1; }
  bool canFork() const {
    return Mode == abi::Execution::Forked && Level == 0 && Task == TaskKind::Implicit;
  }
  bool isSolo() const {
    return Mode == abi::Execution::SoloThreads || Mode == abi::Execution::SoloTeams;
  }
};
static_assert(sizeof(Context) <= abi::ContextBytes);

/// Has no definition: the pass plugin replaces each call.
extern "C" [[gnu::const]] Context *__ferry_get_context();
inline Context &context() { return *__ferry_get_context(); }

/// Nor has this one.
extern "C" [[gnu::const]] abi::Twin __ferry_twin();
/// Whether the size of a block is a constant.
inline bool hasFixedTeams() {
  const abi::Twin Kind = __ferry_twin();
  return Kind == abi::Twin::Packed || Kind == abi::Twin::Rows || Kind == abi::Twin::Full;
}

inline uint64_t threadInGrid() {
  return uint64_t{arch::blockInGrid()} * arch::blockSize() + arch::threadInBlock();
}
inline uint64_t threadsInGrid() { return uint64_t{arch::gridSize()} * arch::blockSize(); }

/// Stops the kernel. The message goes out as an assertion's, since a trap discards printf's.
[[noreturn]] inline void fail(const char *Message) {
  arch::failAssertion(Message, "ferry", 0, "device runtime");
}

} // namespace ferry

#endif // FERRY_DEVICERTL_CONTEXT_H
