/// \file
/// Repairs of single directives and clauses, and the refusal of those that cannot be repaired.
#ifndef FERRY_COMPILER_FRONTEND_DIRECTIVES_H
#define FERRY_COMPILER_FRONTEND_DIRECTIVES_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Clang 19 emits nothing for `masked taskloop`, but knows it by its older name.
void renameMaskedTaskloop(clang::OMPExecutableDirective &Directive, const Editor &Edit);

/// Clang crashes on `parallel masked` with a reduction for tasks, and not under its older name.
void renameMaskedWithTasks(clang::OMPExecutableDirective &Directive, const Editor &Edit);

/// For a GPU, Clang makes no cancellation point of a barrier. Adds one after each, in a region
/// that may be cancelled.
void addCancellationPoints(clang::OMPExecutableDirective &Directive, const Editor &Edit);

/// Returns what to run for a directive whose `nowait` may have a condition, which Clang ignores.
clang::Stmt *honourNowaitCondition(clang::OMPExecutableDirective &Directive, const Editor &Edit);

/// To the runtime, -1 means that there is no `device` clause. In one, it stands for the host.
void nameInitialDevice(clang::OMPExecutableDirective &Directive, const Editor &Edit);

/// See abi::ImplicitMap.
void markImplicitMaps(clang::OMPExecutableDirective &Directive, const Editor &Edit);

void refuseIgnoredClauses(const clang::OMPExecutableDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_DIRECTIVES_H
