/// \file
/// Statically scheduled loops. The pass plugin calls these in place of Clang's `static_init`, and
/// ends the loop by the count that they return, because Clang's own test overflows on long loops.
#include "abi/KernelAbi.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Schedule.h"

using namespace ferry;

/// The pass plugin puts in the answer: whether this is a kernel's twin of abi::OnceSuffix.
extern "C" [[gnu::const]] bool __ferry_runs_once();

namespace {

template <class U> Share<U> ownIteration(U Span) {
  const uint32_t Id = arch::blockInGrid() * arch::blockSize() + arch::threadInBlock();
  __builtin_assume(Id < abi::MostOnceThreads);
  // The plan and the launch have ruled this out, and it would lose iterations silently.
  if (Span >= arch::gridSize() * context().Threads || context().Threads != arch::blockSize())
    arch::trap();
  return {Id, Id, U(~U{0}), Id <= uint32_t(Span), Id == uint32_t(Span)};
}

template <class U> Share<U> shareOf(U Span, abi::Sharing Among, bool Chunked, U Chunk) {
  const Context &Now = context();
  uint64_t Id = arch::blockInGrid(), Parties = arch::gridSize();
  switch (Among) {
  case abi::Sharing::Threads:
    Id = Now.Thread, Parties = Now.Threads;
    break;
  case abi::Sharing::Teams:
    if (Now.isSolo())
      Id = threadInGrid(), Parties = threadsInGrid();
    break;
  case abi::Sharing::FlatOuter:
    return {0, Span, 1, 1, false}; // __ferry_find_last_team follows.
  case abi::Sharing::FlatInner:
    if (__ferry_runs_once())
      return ownIteration(Span);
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
