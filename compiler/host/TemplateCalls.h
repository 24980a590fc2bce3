/// \file
/// A library such as Kokkos has one region for all loops, in a template that is given their bodies.
#ifndef FERRY_COMPILER_HOST_TEMPLATECALLS_H
#define FERRY_COMPILER_HOST_TEMPLATECALLS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Gives such a launch the place of the call that hands over the lambda or functor, if the file has
/// only one, so that messages and profiles show the user's line.
void placeTemplatesAtCalls(llvm::Module &Host);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_TEMPLATECALLS_H
