/// \file
/// The functions that move a reduction's private values between lanes, warps and teams. Clang's
/// make misaligned accesses, lose the tail of an array of odd size, and need two barriers a word.
#ifndef FERRY_COMPILER_LOWER_VALUEMOVERS_H
#define FERRY_COMPILER_LOWER_VALUEMOVERS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Gives the reductions in F new ones, built from the sizes of their variables.
llvm::Error replaceValueMovers(llvm::Function &F, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_VALUEMOVERS_H
