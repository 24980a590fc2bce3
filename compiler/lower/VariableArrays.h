/// \file
/// Variable-length arrays and `alloca`. Clang grows the stack for them, which only LLVM 22's
/// back end for NVIDIA GPUs can do, and there only within a thread's default stack of about 1 KiB.
#ifndef FERRY_COMPILER_LOWER_VARIABLEARRAYS_H
#define FERRY_COMPILER_LOWER_VARIABLEARRAYS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// For each array that has gone, the local of fixed size that it has now.
using ArrayRooms = llvm::SmallDenseMap<const llvm::AllocaInst *, llvm::AllocaInst *>;

/// Gives each of F's a local of fixed size, and a block of the heap when that is too small. Call it
/// before F's locals are shared.
ArrayRooms placeVariableArrays(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_VARIABLEARRAYS_H
