/// \file
/// What NVIDIA's back end cannot compile, as calls into the runtime.
#ifndef FERRY_COMPILER_LOWER_LIBRARYCALLS_H
#define FERRY_COMPILER_LOWER_LIBRARYCALLS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Replaces `fprintf`, the `printf` that Clang leaves under -fno-builtin, and the conversions
/// between 128-bit integers and floating types.
void callLibrary(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_LIBRARYCALLS_H
