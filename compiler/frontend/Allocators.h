/// \file
/// The allocators with traits that `uses_allocators` makes for a region.
#ifndef FERRY_COMPILER_FRONTEND_ALLOCATORS_H
#define FERRY_COMPILER_FRONTEND_ALLOCATORS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Clang makes them only for a plain `target` that is not for a GPU, and elsewhere crashes on their
/// use. This makes them for a GPU too, and refuses their use in a combined construct.
void makeAllocators(clang::OMPExecutableDirective &Target, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_ALLOCATORS_H
