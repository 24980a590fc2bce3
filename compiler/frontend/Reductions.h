/// \file
/// Reductions that Clang cannot compile, or compiles wrongly.
#ifndef FERRY_COMPILER_FRONTEND_REDUCTIONS_H
#define FERRY_COMPILER_FRONTEND_REDUCTIONS_H

#include "compiler/frontend/Editor.h"

namespace ferry::frontend {

/// Gives a loop with an `inscan` reduction to one thread, which updates the original in order.
/// Clang's scans leave out the first value, and need `parallel` on the same directive.
void runScanInOrder(clang::OMPLoopDirective &Directive, const Editor &Edit);

/// Does the same for a taskloop with a reduction, if its clauses depend on variables, or if it is
/// `simd`: those tasks would all update the original at once.
void runTaskloopInOrder(clang::OMPLoopDirective &Directive, const Editor &Edit);

/// Clang tells libomp that a section of constant length has one element. This has it measure such
/// sections as it does the others.
void measureSectionsOfTasks(clang::OMPExecutableDirective &Directive, const Editor &Edit);

/// Has host code combine under a lock where atomic updates would need libatomic, or are invalid, as
/// for arrays of bool.
void avoidOddAtomics(clang::OMPExecutableDirective &Directive, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_REDUCTIONS_H
