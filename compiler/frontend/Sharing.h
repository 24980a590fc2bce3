/// \file
/// Variables that Clang copies where OpenMP shares them, or shares where OpenMP copies them.
#ifndef FERRY_COMPILER_FRONTEND_SHARING_H
#define FERRY_COMPILER_FRONTEND_SHARING_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// A variable that is private to a target construct is one for all its teams and threads, but Clang
/// gives each its own. Where the program could tell, this has them all use the runtime's copy.
void shareTargetVariables(clang::OMPExecutableDirective &Target, const Editor &Edit);

/// Clang copies what `parallel masked taskloop` should share, and leaves no way to reach it.
void refuseLostWrites(clang::OMPExecutableDirective &Taskloop, const Editor &Edit);

/// In a region, Clang gives a task no global variable that it shares without a clause.
void refuseLostGlobals(clang::OMPTaskDirective &Task, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_SHARING_H
