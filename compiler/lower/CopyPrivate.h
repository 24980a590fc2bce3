/// \file
/// The `copyprivate` clause, whose values must pass through shared memory on a GPU.
#ifndef FERRY_COMPILER_LOWER_COPYPRIVATE_H
#define FERRY_COMPILER_LOWER_COPYPRIVATE_H

#include "compiler/lower/Runtime.h"

namespace ferry {

llvm::Error lowerCopyPrivate(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_COPYPRIVATE_H
