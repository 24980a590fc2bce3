/// \file
/// What the functions that device code calls may do.
#ifndef FERRY_COMPILER_ACC_CALLEES_H
#define FERRY_COMPILER_ACC_CALLEES_H

#include "compiler/acc/Uses.h"

namespace ferry::acc {

/// Whether the result depends on the arguments alone, and nothing else happens.
bool isPure(const clang::Expr &Call, const Unit &In);
/// Whether Caller, or anything that it calls, may have an atomic operation.
bool mayBeAtomic(const Uses &Caller, const Unit &In);
Level levelOf(const clang::FunctionDecl &Function, const Unit &In);
Level levelOfCalls(const Uses &Caller, const Unit &In);
/// Refuses the globals that Caller's callees use, and that the device lacks.
void checkGlobalsOfCallees(const Uses &Caller, Unit &In);
/// Has Body call what `bind` clauses name.
void bindCalls(const clang::Stmt &Body, Unit &In);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_CALLEES_H
