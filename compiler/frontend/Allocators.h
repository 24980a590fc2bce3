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
/// Gives those that Statement declares or makes private the largest constant alignment that a trait
/// in Owner or in Globals asks for.
void alignForAllocators(clang::Stmt &Statement, const clang::ValueDecl &Owner,
                        llvm::ArrayRef<clang::VarDecl *> Globals, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_ALLOCATORS_H
