/// \file
/// C++ static locals, whose initialisation Clang 22 does not guard against other GPU threads.
#ifndef FERRY_PASSES_STATICLOCALS_H
#define FERRY_PASSES_STATICLOCALS_H

#include "passes/Runtime.h"

namespace ferry {

void guardStaticLocals(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_PASSES_STATICLOCALS_H
