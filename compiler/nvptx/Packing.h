/// \file
/// Finishes a Packed twin, whose teams have one warp. A block holds abi::PackedTeams of them, one
/// for each value of its second index, with barriers and shared variables of their own.
#ifndef FERRY_COMPILER_NVPTX_PACKING_H
#define FERRY_COMPILER_NVPTX_PACKING_H

#include "llvm/IR/Function.h"

namespace ferry {

/// For optimised code. Leaves the twin unfinished if it could tell a warp from a block in any other
/// way, or has too much shared memory.
void packTeams(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_PACKING_H
