/// \file
/// The vector lanes of an OpenACC worker: some neighbours in a warp (compiler/acc/Workers.h).
///
/// Width is the power of two that the compiler chose. It is a constant, which makes the masks
/// cheap.
#include "deviceRTL/Context.h"

using namespace ferry;

namespace {

bool hasLanes(uint32_t Width) { return Width <= arch::WarpSize && context().Threads % Width == 0; }

uint32_t firstOfWorker(uint32_t Width) { return arch::lane() & -Width; }

uint32_t maskOfWorker(uint32_t Width) { return ~0U >> (32 - Width) << firstOfWorker(Width); }

} // namespace

extern "C" {

int __ferry_acc_lanes(int Width) { return hasLanes(Width) ? Width : 1; }

void __ferry_acc_sync(int Width) {
  if (hasLanes(Width))
    arch::syncLanes(maskOfWorker(Width));
}

/// Replaces the value by that of the lane whose number differs in the bit Flip, or else the first.
void __ferry_acc_pass(int Width, void *Value, size_t Bytes, int Flip) {
  if (!hasLanes(Width))
    return;
  const uint32_t From = Flip ? arch::lane() ^ Flip : firstOfWorker(Width);
  for (size_t Done = 0; Done < Bytes; Done += sizeof(uint32_t)) {
    char *Part = static_cast<char *>(Value) + Done;
    const size_t Size = Bytes - Done < sizeof(uint32_t) ? Bytes - Done : sizeof(uint32_t);
    uint32_t Word = 0;
    __builtin_memcpy(&Word, Part, Size);
    Word = arch::readLane(maskOfWorker(Width), Word, From);
    __builtin_memcpy(Part, &Word, Size);
  }
}

int __ferry_acc_agree(int Width, int Holds) {
  __ferry_acc_pass(Width, &Holds, sizeof Holds, 0);
  return Holds;
}

} // extern "C"
