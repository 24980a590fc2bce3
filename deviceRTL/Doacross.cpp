/// \file
/// Dependences between a loop's iterations. A bit for each says whether it has posted.
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Barrier.h"
#include "deviceRTL/Malloc.h"

using namespace ferry;

/// Clang numbers iterations from 0 in steps of 1, and passes their number as Upper.
struct Dimension {
  int64_t Lower;
  int64_t Upper;
  int64_t Stride;
};

struct Doacross {
  uint64_t *Lengths; ///< On the heap, with Posted after it.
  uint32_t *Posted;
  int32_t Depth;
};

extern "C" {
FERRY_SHARED Doacross __ferry_doacross;
}

namespace {

/// False for an iteration outside the loop nest, on which nothing depends.
bool locate(const int64_t *Iteration, uint32_t *&Word, uint32_t &Bit) {
  const Doacross &Loop = arch::shared(__ferry_doacross);
  uint64_t Index = 0;
  for (int32_t I = 0; I < Loop.Depth; ++I) {
    if (static_cast<uint64_t>(Iteration[I]) >= Loop.Lengths[I])
      return false;
    Index = Index * Loop.Lengths[I] + Iteration[I];
  }
  Word = &Loop.Posted[Index / 32];
  Bit = 1U << Index % 32;
  return true;
}

} // namespace

extern "C" {

void __kmpc_doacross_init(void *, int32_t, int32_t Depth, const Dimension *Dimensions) {
  if (context().Threads == 1)
    return;
  Doacross &Loop = arch::shared(__ferry_doacross);
  uint64_t Iterations = 1;
  for (int32_t I = 0; I < Depth; ++I)
    Iterations *= Dimensions[I].Upper;
  uint64_t Words = Iterations / 32 + 1;
  if (context().Thread == 0) {
    Loop.Depth = Depth;
    Loop.Lengths = static_cast<uint64_t *>(
        __ferry_allocate_variable(Depth * sizeof(uint64_t) + Words * sizeof(uint32_t)));
    Loop.Posted = reinterpret_cast<uint32_t *>(Loop.Lengths + Depth);
    for (int32_t I = 0; I < Depth; ++I)
      Loop.Lengths[I] = Dimensions[I].Upper;
  }
  barrier();
  for (uint64_t I = context().Thread; I < Words; I += context().Threads)
    Loop.Posted[I] = 0;
  barrier();
}

void __kmpc_doacross_wait(void *, int32_t, const int64_t *Iteration) {
  uint32_t *Word = nullptr, Bit = 0;
  if (context().Threads == 1 || !locate(Iteration, Word, Bit))
    return;
  while (!(atomic::load(*Word) & Bit))
    arch::pause(20);
  arch::fenceDevice();
}

void __kmpc_doacross_post(void *, int32_t, const int64_t *Iteration) {
  uint32_t *Word = nullptr, Bit = 0;
  if (context().Threads == 1 || !locate(Iteration, Word, Bit))
    return;
  arch::fenceDevice();
  atomic::setBits(*Word, Bit);
}

void __kmpc_doacross_fini(void *, int32_t) {
  if (context().Threads == 1)
    return;
  barrier();
  if (context().Thread == 0)
    __ferry_free(arch::shared(__ferry_doacross).Lengths);
}

} // extern "C"
