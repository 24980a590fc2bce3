/// \file
/// Recursion, for which the driver leaves a thread only its default stack of about 1 KiB.
#ifndef FERRY_COMPILER_LOWER_RECURSION_H
#define FERRY_COMPILER_LOWER_RECURSION_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Tells the host library if the module has a cycle of calls, or a call that could hide one.
void noteRecursion(llvm::Module &M);

/// For the device link: takes back the warning of a cycle between files, if there is none.
void settleRecursion(llvm::Module &Program);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_RECURSION_H
