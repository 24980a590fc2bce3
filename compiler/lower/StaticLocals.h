/// \file
/// C++ static locals, whose initialisation Clang 22 does not guard against other GPU threads.
#ifndef FERRY_COMPILER_LOWER_STATICLOCALS_H
#define FERRY_COMPILER_LOWER_STATICLOCALS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

void guardStaticLocals(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_STATICLOCALS_H
