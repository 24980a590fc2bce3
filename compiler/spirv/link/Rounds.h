/// \file
/// Waiting. SPIR-V demands that all threads of a block meet at the same barrier instruction, and
/// promises no progress to a thread while another of its block spins. OpenMP needs more, so a
/// kernel that waits at all becomes a loop around a single barrier:
///
///     loop:
///       if (this thread may go on) resume its code, up to its next wait or its end
///       barrier; add up what all threads wait for
///       if (all have ended) return
///
/// Barriers in different places or for part of a block, locks and `ordered` then all work.
#ifndef FERRY_COMPILER_SPIRV_LINK_ROUNDS_H
#define FERRY_COMPILER_SPIRV_LINK_ROUNDS_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

inline constexpr char WaitName[] = "__ferry_wait";

/// Adds a wait to each loop that polls memory until another thread changes it.
void waitInSpinLoops(llvm::Module &M);

/// Fails if a recursive function waits. All other waits must have been inlined into kernels.
llvm::Error buildRounds(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_ROUNDS_H
