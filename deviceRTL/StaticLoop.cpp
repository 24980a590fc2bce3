/// \file
/// Statically scheduled loops. The pass plugin calls these in place of Clang's `static_init`, and
/// ends the loop by the count that they return, because Clang's own test overflows on long loops.
#include "abi/KernelAbi.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Schedule.h"

using namespace ferry;

namespace {

// The plan and the launch have ruled out what traps here, which would lose iterations silently.

template <class U> Share<U> ownIteration(U Span, uint32_t Id, uint32_t Parties) {
  __builtin_assume(Id < abi::MostTwinIterations);
  if (Span >= Parties)
    arch::trap();
  return {Id, Id, U(~U{0}), Id <= uint32_t(Span), Id == uint32_t(Span)};
}

template <class U> Share<U> iterationOfThreads(U Span, uint32_t Together) {
  return ownIteration(Span, uint32_t(threadInGrid()) / Together,
                      uint32_t(threadsInGrid()) / Together);
}

template <class U> Share<U> narrowShare(U Span, const Context &Now) {
  if (Span >= abi::MostTwinIterations)
    arch::trap();
  const Share<uint32_t> Own =
      shareInStretches(Span, arch::blockInGrid(), arch::gridSize(), Now.Thread, Now.Threads);
  return {Own.First, Own.Last, Own.Stride, Own.Chunks, Own.OwnsEnd, Own.Reach};
}

template <class U> Share<U> shareOf(U Span, abi::Sharing Among, bool Chunked, U Chunk) {
  const Context &Now = context();
  const abi::Twin Twin = __ferry_twin();
  uint64_t Id = arch::blockInGrid(), Parties = arch::gridSize();
  switch (Among) {
  case abi::Sharing::Threads:
    Id = Now.Thread, Parties = Now.Threads;
    break;
  case abi::Sharing::Teams:
    if (Twin == abi::Twin::Lanes)
      return iterationOfThreads(Span, arch::WarpSize);
    if (Twin == abi::Twin::Packed || Twin == abi::Twin::Rows)
      return ownIteration(Span, Id, Parties);
    if (Now.isSolo())
      Id = threadInGrid(), Parties = threadsInGrid();
    break;
  case abi::Sharing::FlatOuter:
    return {0, Span, 1, 1, false}; // __ferry_find_last_team follows.
  case abi::Sharing::FlatInner:
    if (Twin == abi::Twin::Once || Twin == abi::Twin::Lanes) {
      if (Now.Threads != arch::blockSize())
        arch::trap();
      return iterationOfThreads(Span, Twin == abi::Twin::Once ? 1 : arch::WarpSize);
    }
    if (Twin == abi::Twin::Narrow)
      return narrowShare(Span, Now);
    Id = Id * Now.Threads + Now.Thread, Parties *= Now.Threads;
    break;
  }
  return Chunked ? chunkedShare(Span, Id, Parties, Chunk) : blockShare(Span, Id, Parties);
}

/// Clang numbers iterations from 0 and skips empty loops, so signed bounds are never negative.
template <class U>
U beginLoop(abi::Sharing Among, bool Chunked, bool GivesReach, int32_t *IsLast, U *Lower, U *Upper,
            U *Stride, U Chunk) {
  U Base = *Lower;
  Share<U> Mine = shareOf<U>(*Upper - Base, Among, Chunked, Chunk ? Chunk : 1);
  *IsLast = Mine.OwnsEnd;
  *Lower = Base + Mine.First;
  *Upper = Base + Mine.Last;
  *Stride = Mine.Stride;
  return GivesReach ? Mine.Reach : Mine.Chunks;
}

} // namespace

extern "C" {

uint32_t __ferry_static_loop_32(abi::Sharing Among, bool Chunked, bool GivesReach, int32_t *IsLast,
                                uint32_t *Lower, uint32_t *Upper, uint32_t *Stride,
                                uint32_t Chunk) {
  return beginLoop(Among, Chunked, GivesReach, IsLast, Lower, Upper, Stride, Chunk);
}

uint64_t __ferry_static_loop_64(abi::Sharing Among, bool Chunked, bool GivesReach, int32_t *IsLast,
                                uint64_t *Lower, uint64_t *Upper, uint64_t *Stride,
                                uint64_t Chunk) {
  return beginLoop(Among, Chunked, GivesReach, IsLast, Lower, Upper, Stride, Chunk);
}

void __kmpc_for_static_fini(void *, int32_t) {}
void __kmpc_distribute_static_fini(void *, int32_t) {}

} // extern "C"
