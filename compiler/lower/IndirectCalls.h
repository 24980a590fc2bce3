/// \file
/// Lets GPU code use addresses that the host took: those of `declare target indirect` functions,
/// and those of virtual tables (abi/VirtualFunctions.h).
#ifndef FERRY_COMPILER_LOWER_INDIRECTCALLS_H
#define FERRY_COMPILER_LOWER_INDIRECTCALLS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Looks up the callee of each indirect call, and each slot that is read from a virtual table.
void translateHostAddresses(llvm::Function &F, const Runtime &Library);

/// Drops the lookups of addresses that have turned out to be the device's own, so that their calls
/// can become direct. Returns whether there were any.
bool dropNeedlessLookups(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_INDIRECTCALLS_H
