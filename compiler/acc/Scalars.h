/// \file
/// How a scalar's values flow through code. Each answer errs on the safe side.
#ifndef FERRY_COMPILER_ACC_SCALARS_H
#define FERRY_COMPILER_ACC_SCALARS_H

#include "compiler/acc/Uses.h"

namespace ferry::acc {

/// Whether Statements may read the value that the variable had before.
bool readsEarlierValue(Code Statements, const clang::VarDecl &Variable, const Unit &In);
/// Whether Around may read the value that Part, which is in it, leaves in the variable.
bool isReadAfter(const clang::Stmt &Part, Code Around, const clang::VarDecl &Variable,
                 const Unit &In);
/// OpenMP's name for the operator, if all that Statements do with the variable is to reduce into
/// it.
std::string findReduction(Code Statements, const clang::VarDecl &Variable, const Unit &In);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_SCALARS_H
