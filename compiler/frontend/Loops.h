/// \file
/// Loop nests whose iterations Clang miscounts: those that are not rectangular, those with a
/// counter narrower than its bound, and a taskloop's, which it counts even when they are empty.
#ifndef FERRY_COMPILER_FRONTEND_LOOPS_H
#define FERRY_COMPILER_FRONTEND_LOOPS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Gives such a nest a count and a numbering of Ferry's own, and leaves the others as they are.
void recountLoops(clang::OMPLoopDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_LOOPS_H
