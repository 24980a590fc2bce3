/// \file
/// Portable libraries write an atomic addition as a compare-and-swap that is retried. Among
/// thousands of threads nearly every try fails, so such a loop becomes the GPU's own instruction.
#ifndef FERRY_COMPILER_NVPTX_RETRIES_H
#define FERRY_COMPILER_NVPTX_RETRIES_H

#include "llvm/IR/Function.h"

namespace ferry {

/// For optimised code. Leaves out `float`, whose atomic addition flushes tiny numbers to zero.
void replaceRetries(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_RETRIES_H
