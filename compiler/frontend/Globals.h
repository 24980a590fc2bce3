/// \file
/// Clang declares a `declare target` variable and then defines it. If the initial value has another
/// layout than the type, as that of a union or of `int A[100] = {1}` has, it loses the variable in
/// between, unless something refers to it by then.
#ifndef FERRY_COMPILER_FRONTEND_GLOBALS_H
#define FERRY_COMPILER_FRONTEND_GLOBALS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// A variable for that purpose, which Clang must be given before any other. Nothing uses it.
clang::VarDecl &createReferrer(const Editor &Edit);

/// At the file's end: has it refer to those of Globals that are at risk.
void referTo(llvm::ArrayRef<clang::VarDecl *> Globals, clang::VarDecl &Referrer,
             const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_GLOBALS_H
