/// \file
/// Atomics on complex and on 128-bit numbers, which Clang leaves to a library that GPUs lack.
#ifndef FERRY_COMPILER_FRONTEND_ATOMICS_H
#define FERRY_COMPILER_FRONTEND_ATOMICS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Returns what to run: for those, a `critical` construct. The statement's calls come before it, as
/// they may need that lock, or another whose holder does.
clang::Stmt *lockWideAtomic(clang::OMPAtomicDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_ATOMICS_H
