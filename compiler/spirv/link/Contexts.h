/// \file
/// The pointer through which functions find their thread's context
/// (compiler/lower/ThreadContext.h). Here the threads' stacks have different addresses, so each
/// thread needs a pointer of its own.
#ifndef FERRY_COMPILER_SPIRV_LINK_CONTEXTS_H
#define FERRY_COMPILER_SPIRV_LINK_CONTEXTS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Inlines the functions that use the pointer, and makes it a local of each kernel. A kernel in
/// which recursion prevents that gets a table of pointers in shared memory.
void separateContexts(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_CONTEXTS_H
