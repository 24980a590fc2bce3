/// \file
/// Adds to a construct's items what Clang's calls leave out.
#ifndef FERRY_COMPILER_HOST_ITEMS_H
#define FERRY_COMPILER_HOST_ITEMS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// A deferred region must see a firstprivate variable as it was when its task was made, but Clang
/// passes the address of the original. Gives the task a copy.
void keepPrivateCopies(llvm::Module &M);

/// Sets MapMemberPointer.
void markMemberPointers(llvm::Module &M);

/// Tells FERRY_CHECK which items it need not search for the host's addresses.
void markArraysOfNumbers(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_ITEMS_H
