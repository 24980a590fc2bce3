/// \file
/// Allocators with traits.
#ifndef FERRY_COMPILER_FRONTEND_ALLOCATORS_H
#define FERRY_COMPILER_FRONTEND_ALLOCATORS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Clang makes them only for a plain `target` that is not for a GPU, and elsewhere crashes on their
/// use. This makes them for a GPU too, and refuses their use in a combined construct.
void makeAllocators(clang::OMPExecutableDirective &Target, const Editor &Edit);

/// On a GPU, Clang keeps a variable on the stack whatever allocator of the program's it names.
/// Marks those that Statement declares, for compiler/lower/Allocated.h.
void markAllocated(clang::Stmt &Statement, const Editor &Edit);

/// The same for private copies. Also, Clang gives all threads one copy of those that ask for the
/// team's memory, and crashes on a reduction's that names any allocator.
void allocateCopies(clang::OMPExecutableDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_ALLOCATORS_H
