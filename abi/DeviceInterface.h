/// \file
/// Constants that the pass plugin hands to the device runtime. The two ship together, but objects
/// from different releases may be linked into one image, so values never change.
#ifndef FERRY_ABI_DEVICEINTERFACE_H
#define FERRY_ABI_DEVICEINTERFACE_H

#include <stdint.h>

namespace ferry::abi {

/// What a block's threads do outside parallel regions.
enum class Execution : uint32_t {
  Lockstep,    ///< All repeat the team's code, which has no effect that another could see.
  Forked,      ///< Thread 0 runs the team's code; the others wait for its parallel regions.
  SoloThreads, ///< Each takes its own iterations of the team's loop, and cannot fork.
  SoloTeams    ///< Each is a whole team, and cannot fork.
};

/// Who shares out a statically scheduled loop.
enum class Sharing : uint32_t {
  Threads, ///< The threads of the innermost parallel region.
  Teams,
  /// The two halves of a flattened `distribute parallel for`: every team receives the whole loop,
  /// and the threads of all teams then share it.
  FlatOuter,
  FlatInner
};

/// Clang's schedule numbers, without the ordered offset and the modifier bits.
enum Schedule : int32_t {
  StaticChunked = 33,
  Static = 34,
  Dynamic = 35,
  Guided = 36,
  Runtime = 37,
  Auto = 38,
  DistributeChunked = 91,
  Distribute = 92
};
inline constexpr int32_t OrderedScheduleOffset = 32;
inline constexpr int32_t ScheduleModifiers = 3 << 29;

/// Clang's numbers for the constructs that `cancel` names.
enum class Cancellable : int32_t { Parallel = 1, Loop, Sections, Taskgroup };

/// What the waiting threads of a Forked team are told. The kernel's own regions count from 1.
inline constexpr uint32_t NoMoreRegions = 0;
inline constexpr uint32_t OrphanedRegion = ~0U;

/// The stack in shared memory for what a main thread's functions share with their regions.
inline constexpr uint32_t SharedStackBytes = 2048;
inline constexpr uint32_t SharedStackAlignment = 16;

/// Stack space that the pass plugin reserves for a thread's context and for a dispatched loop.
inline constexpr uint32_t ContextBytes = 64;
inline constexpr uint32_t LoopStateBytes = 80;
/// What lies before an accumulator's copy, in shared memory.
inline constexpr uint32_t AccumulatorHeaderBytes = 32;
/// The 32-bit words of an exact sum of floating-point numbers of that size.
constexpr uint32_t exactSumWords(uint32_t NumberBytes) { return NumberBytes == 4 ? 12 : 69; }
/// The room that a `print` statement of Fortran gets.
inline constexpr uint32_t FortranLineBytes = 96;

} // namespace ferry::abi

#endif // FERRY_ABI_DEVICEINTERFACE_H
