/// \file
/// Publishes what abi/VirtualFunctions.h describes.
#ifndef FERRY_COMPILER_HOST_VIRTUALCALLS_H
#define FERRY_COMPILER_HOST_VIRTUALCALLS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Lists the slots of each table that holds a marked function.
void publishVirtualTables(llvm::Module &Host);

/// Gives each marked function, and each thunk that leads to one, a global with its address.
void publishVirtualFunctions(llvm::Module &Device);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_VIRTUALCALLS_H
