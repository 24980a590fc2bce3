/// \file
/// Loop nests whose iterations Clang miscounts: those that are not rectangular, those with a
/// counter narrower than its bound, and a taskloop's, which it counts even when they are empty.
#ifndef FERRY_COMPILER_FRONTEND_LOOPS_H
#define FERRY_COMPILER_FRONTEND_LOOPS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Gives such a nest a count and a numbering of Ferry's own, and leaves the others as they are.
void recountLoops(clang::OMPLoopDirective &Directive, const Editor &Edit);

/// The last iteration of an empty taskloop with constant bounds has the number -1, which may be
/// unsigned. The runtime would make billions of tasks that do nothing.
void shortenEmptyTaskloop(clang::OMPLoopDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_LOOPS_H
