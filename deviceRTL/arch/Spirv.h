/// \file
/// All that the device runtime knows of Intel GPUs, which it reaches through SPIR-V.
///
/// Nothing here relies on sub-groups, so a warp is one thread. Every wait is a call that spirv-link
/// rewrites (compiler/spirv/link/Rounds.h), after which any thread may wait for any other of its
/// block.
#ifndef FERRY_DEVICERTL_ARCH_SPIRV_H
#define FERRY_DEVICERTL_ARCH_SPIRV_H

#include "abi/SpirvDevice.h"
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Malloc.h"

#include <stddef.h>
#include <stdint.h>

// The back end knows these by their mangled names.
[[gnu::const]] size_t __spirv_BuiltInLocalInvocationId(int Axis);
[[gnu::const]] size_t __spirv_BuiltInWorkgroupSize(int Axis);
[[gnu::const]] size_t __spirv_BuiltInWorkgroupId(int Axis);
[[gnu::const]] size_t __spirv_BuiltInNumWorkgroups(int Axis);
void __spirv_MemoryBarrier(int Scope, int Semantics);

extern "C" {
// Supplied by spirv-link.
ferry::abi::Verdict __ferry_wait(uint32_t What);
/// Returns whether no thread has failed before.
bool __ferry_record_assertion();
int printf(const char *, ...);
}

/// Declares a function that has no definition. If a program needs it, its link error names What.
#define FERRY_LACKS(What) asm("ferry.lacks." What)

namespace ferry::arch {

inline constexpr uint32_t WarpSize = 1;
inline constexpr uint32_t AllLanes = 1;
inline constexpr uint32_t MaxBlockSize = abi::MaxSpirvThreads;
inline constexpr bool HasHighAddresses = true;

enum Scope { DeviceScope = 1, BlockScope = 2 };
/// The ordered ones cover both shared and global memory.
enum Semantics { Relaxed = 0, AcquireRelease = 0x308, InOrder = 0x310 };

inline uint32_t threadInBlock(int Axis = 0) { return __spirv_BuiltInLocalInvocationId(Axis); }
inline uint32_t blockSize(int Axis = 0) { return __spirv_BuiltInWorkgroupSize(Axis); }
inline uint32_t blockInGrid(int Axis = 0) { return __spirv_BuiltInWorkgroupId(Axis); }
inline uint32_t gridSize(int Axis = 0) { return __spirv_BuiltInNumWorkgroups(Axis); }

uint64_t nanoseconds() FERRY_LACKS("omp_get_wtime");
inline void pause(uint32_t) { __ferry_wait(abi::WaitOneRound); }

inline void syncBlock() { __ferry_wait(abi::WaitForBlock); }
inline bool anyInBlock(bool Value) {
  return __ferry_wait(Value ? abi::WaitForBlockAndVote : abi::WaitForBlock) ==
         abi::Verdict::GoWithVote;
}
inline void syncWarps(uint32_t Threads) { __ferry_wait(Threads); }

inline uint32_t lane() { return 0; }
inline void syncLanes(uint32_t) {}
inline uint32_t lanesWith(uint32_t) { return AllLanes; }
inline uint32_t readLane(uint32_t, uint32_t Value, uint32_t) { return Value; }
uint32_t readLaneAbove(uint32_t, uint32_t, uint32_t, uint32_t = 0)
    FERRY_LACKS("ompx_shfl_down_sync");
uint32_t lanesWhere(uint32_t, bool) FERRY_LACKS("ompx_ballot_sync");

inline void fenceBlock() { __spirv_MemoryBarrier(BlockScope, AcquireRelease); }
inline void fenceDevice() { __spirv_MemoryBarrier(DeviceScope, AcquireRelease); }
void fenceSystem() FERRY_LACKS("a fence that the host sees");
inline void fenceInOrder() { __spirv_MemoryBarrier(DeviceScope, InOrder); }

/// Nobody may count again until the thread that receives Limit has returned.
inline uint32_t countUp(uint32_t *Counter, uint32_t Limit) {
  uint32_t Old = atomic::add(*Counter, 1U);
  if (Old == Limit)
    atomic::store(*Counter, 0U);
  return Old;
}

void *dynamicSharedMemory() FERRY_LACKS("dynamic shared memory");

/// The driver has no heap.
inline void *driverAllocate(size_t Bytes) { return __ferry_malloc(Bytes); }
inline void driverRelease(void *Address) { __ferry_free(Address); }

/// Format must be a literal.
template <class T> [[gnu::always_inline]] inline int print(const char *Format, T Value) {
  return printf(Format, Value);
}

[[noreturn]] inline void trap() { __builtin_trap(); }
[[noreturn]] inline void failAssertion(const char *Text, const char *File, unsigned Line,
                                       const char *Function) {
  if (__ferry_record_assertion())
    printf("%s:%u: %s: Assertion `%s` failed.\n", File, Line, Function, Text);
  trap();
}

} // namespace ferry::arch

#endif // FERRY_DEVICERTL_ARCH_SPIRV_H
