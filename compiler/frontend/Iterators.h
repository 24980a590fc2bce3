/// \file
/// The `iterator` modifier of `map`, `to` and `from`, which Clang accepts and then ignores.
#ifndef FERRY_COMPILER_FRONTEND_ITERATORS_H
#define FERRY_COMPILER_FRONTEND_ITERATORS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Returns Statement, which runs Directive, inside a loop for each iterator.
clang::Stmt *repeatForIterators(clang::OMPExecutableDirective &Directive, clang::Stmt *Statement,
                                const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_ITERATORS_H
