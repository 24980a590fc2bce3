/// \file
/// Prepares the constructs that can be cancelled (deviceRTL/Cancellation.cpp).
#ifndef FERRY_COMPILER_LOWER_CANCELLATION_H
#define FERRY_COMPILER_LOWER_CANCELLATION_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Call it before F's worksharing is lowered.
void prepareCancellation(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_CANCELLATION_H
