/// \file
/// Variables that name an allocator of the program's. Its only trait that they could show is the
/// alignment, so they get the strictest that any allocator on the device has asked for.
#ifndef FERRY_COMPILER_LOWER_ALLOCATED_H
#define FERRY_COMPILER_LOWER_ALLOCATED_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Moves those whose address may be seen into arrays of variable length.
void alignAllocatedVariables(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ALLOCATED_H
