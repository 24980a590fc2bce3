/// \file
/// `cancel` and `cancellation point`.
#ifndef FERRY_COMPILER_READER_CANCELLATION_H
#define FERRY_COMPILER_READER_CANCELLATION_H

#include "abi/DeviceInterface.h"
#include "compiler/ir/Calls.h"

namespace ferry {

/// Whether F is the body of a construct of this kind that may be cancelled. OpenMP wants a
/// cancellation point in the very text of its construct, so no callee has one.
bool mayBeCancelled(llvm::Function &F, abi::Cancellable Kind);

} // namespace ferry

#endif // FERRY_COMPILER_READER_CANCELLATION_H
