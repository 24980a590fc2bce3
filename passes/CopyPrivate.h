/// \file
/// The `copyprivate` clause, whose values must pass through shared memory on a GPU.
#ifndef FERRY_PASSES_COPYPRIVATE_H
#define FERRY_PASSES_COPYPRIVATE_H

#include "passes/Runtime.h"

namespace ferry {

llvm::Error lowerCopyPrivate(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_PASSES_COPYPRIVATE_H
