/// \file
/// Kernels: the functions in which target regions start.
#ifndef FERRY_COMPILER_READER_KERNELS_H
#define FERRY_COMPILER_READER_KERNELS_H

#include "llvm/IR/Function.h"

namespace ferry {

bool isKernel(const llvm::Function &F);

/// What the front end has found out about a kernel.
struct KernelFacts {
  enum class Style : uint8_t {
    MainThread, ///< The team's code is meant for one thread.
    AllThreads, ///< It is little more than the start of one region, or of `simd`.
    Bare        ///< `ompx_bare`
  } Written = Style::Bare;
  uint32_t ThreadLimit = 0; ///< 0 unless a clause gives a constant one.
  // Only hints, as a launch knows better:
  bool HasVariableLimit = false, HasNumTeams = false;

  static bool areKnown(const llvm::Function &Kernel);
  static KernelFacts of(const llvm::Function &Kernel);
  void attachTo(llvm::Function &Kernel) const;
};

} // namespace ferry

#endif // FERRY_COMPILER_READER_KERNELS_H
