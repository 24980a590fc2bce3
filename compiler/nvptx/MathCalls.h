/// \file
/// Keeps libdevice's long functions whole while LLVM simplifies their callers. A pure call moves
/// out of loops and merges with its equals, which a body with branches and a slow path cannot.
#ifndef FERRY_COMPILER_NVPTX_MATHCALLS_H
#define FERRY_COMPILER_NVPTX_MATHCALLS_H

#include "llvm/IR/Module.h"

namespace ferry {

void sealMathCalls(llvm::Module &M);

/// Marks what was sealed to be inlined, and says whether there was any.
bool openMathCalls(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_MATHCALLS_H
