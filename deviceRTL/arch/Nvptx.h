/// \file
/// All that the device runtime knows of NVIDIA GPUs. It relies on the independent thread
/// scheduling of sm_70 and later: a lane may wait for another lane of its warp.
#ifndef FERRY_DEVICERTL_ARCH_NVPTX_H
#define FERRY_DEVICERTL_ARCH_NVPTX_H

#include <stddef.h>
#include <stdint.h>

extern "C" {
// Supplied by the driver.
void *malloc(size_t);
void free(void *);
int vprintf(const char *, void *);
void __assertfail(const char *, const char *, unsigned, const char *, size_t);
}

namespace ferry::arch {

inline constexpr uint32_t WarpSize = 32;
inline constexpr uint32_t AllLanes = ~0U;
inline constexpr uint32_t MaxBlockSize = 1024;
/// Whether the top byte of a global address may be other than 0.
inline constexpr bool HasHighAddresses = false;

inline uint32_t threadInBlock() { return __nvvm_read_ptx_sreg_tid_x(); }
inline uint32_t blockSize() { return __nvvm_read_ptx_sreg_ntid_x(); }
inline uint32_t blockInGrid() { return __nvvm_read_ptx_sreg_ctaid_x(); }
inline uint32_t gridSize() { return __nvvm_read_ptx_sreg_nctaid_x(); }
inline uint32_t lane() { return __nvvm_read_ptx_sreg_laneid(); }

// NOLINTNEXTLINE(bugprone-macro-parentheses): pastes the names of three registers.
#define FERRY_ON_AXIS(Axis, Name)                                                                  \
  ((Axis) == 0   ? __nvvm_read_ptx_sreg_##Name##_x()                                               \
   : (Axis) == 1 ? __nvvm_read_ptx_sreg_##Name##_y()                                               \
                 : __nvvm_read_ptx_sreg_##Name##_z())
inline uint32_t threadInBlock(int Axis) { return FERRY_ON_AXIS(Axis, tid); }
inline uint32_t blockSize(int Axis) { return FERRY_ON_AXIS(Axis, ntid); }
inline uint32_t blockInGrid(int Axis) { return FERRY_ON_AXIS(Axis, ctaid); }
inline uint32_t gridSize(int Axis) { return FERRY_ON_AXIS(Axis, nctaid); }
#undef FERRY_ON_AXIS

inline uint64_t nanoseconds() {
  uint64_t Now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Now));
  return Now;
}
inline void pause(uint32_t Nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(Nanoseconds) : "memory");
}

/// Threads may arrive from different places in the code.
inline void syncBlock() { __nvvm_barrier_sync(0); }
/// As syncBlock, and says whether any thread passed true. All must arrive at the same call.
inline bool anyInBlock(bool Value) {
  uint32_t Any = 0;
  asm volatile("{ .reg .pred In, Out; setp.ne.u32 In, %1, 0; barrier.red.or.pred Out, 0, In;"
               " selp.u32 %0, 1, 0, Out; }"
               : "=r"(Any)
               : "r"(uint32_t{Value})
               : "memory");
  return Any;
}
/// Joins the first Threads of the block, a multiple of WarpSize, while the rest are in syncBlock.
inline void syncWarps(uint32_t Threads) { __nvvm_barrier_sync_cnt(1, Threads); }
inline void syncLanes(uint32_t Lanes) { __nvvm_bar_warp_sync(Lanes); }

inline uint32_t activeLanes() {
  uint32_t Lanes = 0;
  asm volatile("activemask.b32 %0;" : "=r"(Lanes));
  return Lanes;
}
/// The active lanes that pass the same Value.
inline uint32_t lanesWith(uint32_t Value) {
  return __nvvm_match_any_sync_i32(activeLanes(), Value);
}
inline uint32_t readLane(uint32_t Lanes, uint32_t Value, uint32_t From) {
  return __nvvm_shfl_sync_idx_i32(Lanes, Value, From, WarpSize - 1);
}
/// Does not reach beyond the caller's group of Width lanes.
inline uint32_t readLaneAbove(uint32_t Lanes, uint32_t Value, uint32_t Distance,
                              uint32_t Width = WarpSize) {
  return __nvvm_shfl_sync_down_i32(Lanes, Value, Distance,
                                   (WarpSize - Width) << 8 | (WarpSize - 1));
}

inline uint32_t lanesWhere(uint32_t Lanes, bool Condition) {
  return __nvvm_vote_ballot_sync(Lanes, Condition);
}

inline void fenceBlock() { __nvvm_membar_cta(); }
inline void fenceDevice() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
inline void fenceSystem() { asm volatile("fence.acq_rel.sys;" ::: "memory"); }
/// As fenceDevice, and all threads agree on the order of such fences.
inline void fenceInOrder() { __nvvm_membar_gl(); }

/// Adds one, wrapping to 0 after Limit, and returns the old value.
inline uint32_t countUp(uint32_t *Counter, uint32_t Limit) {
  return __nvvm_atom_inc_gen_ui(Counter, Limit);
}

/// Shared memory beyond the kernel's own, of the size that the launch asked for.
extern "C" __attribute__((address_space(3), aligned(16))) char __ferry_dynamic_shared[];
inline void *dynamicSharedMemory() { return (void *)__ferry_dynamic_shared; }

/// The driver's heap: small and slow, but it reserves nothing further.
inline void *driverAllocate(size_t Bytes) { return malloc(Bytes); }
inline void driverRelease(void *Address) { free(Address); }

template <class T> int print(const char *Format, T Value) {
  return vprintf(Format, static_cast<void *>(&Value));
}

[[noreturn]] inline void trap() { __builtin_trap(); }
[[noreturn]] inline void failAssertion(const char *Text, const char *File, unsigned Line,
                                       const char *Function) {
  __assertfail(Text, File, Line, Function, 1);
  trap();
}

} // namespace ferry::arch

#endif // FERRY_DEVICERTL_ARCH_NVPTX_H
