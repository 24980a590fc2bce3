/// \file
/// Turns a kernel written for a team's main thread into one that the whole block runs:
///
///     loop:
///       if (thread 0) resume the team's code, up to its next region or its end; post which
///       barrier
///       if (ended) return; else run the posted region; barrier
///
/// The main thread joins its own regions, so no warp is set aside, and each region is a direct
/// call from one place, so it is inlined and its warps stay together.
#ifndef FERRY_COMPILER_LOWER_FORKEDKERNEL_H
#define FERRY_COMPILER_LOWER_FORKEDKERNEL_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// The locals that regions reach must already be shared.
void buildForkLoop(llvm::Function &Kernel, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_FORKEDKERNEL_H
