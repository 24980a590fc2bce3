/// \file
/// The twin of a kernel in which each thread has one iteration: see abi::OnceSuffix. Without the
/// loop it needs fewer registers, and numbers its iterations in 32 bits.
#ifndef FERRY_COMPILER_LOWER_ONCE_H
#define FERRY_COMPILER_LOWER_ONCE_H

#include "llvm/IR/Module.h"

namespace ferry {

void askForTwin(llvm::Function &Kernel);
/// For a module into which the runtime has been inlined.
void makeTwins(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_ONCE_H
