/// \file
/// Gives the iterations of shared loops their own variables, and writes the loops' directives.
///
/// A copy is a declaration that hides the original. No iteration of an independent loop sees what
/// another writes, so each may have its own copy of any scalar that it assigns.
#ifndef FERRY_COMPILER_ACC_SHARING_H
#define FERRY_COMPILER_ACC_SHARING_H

#include "compiler/acc/Levels.h"

namespace ferry::acc {

/// Fills in the loops, and adds to the team's reductions. Private is for the first loop.
void planSharing(std::vector<Loop> &All, Team &Around, llvm::ArrayRef<Item> Private = {});

/// Head, if given, goes before the first loop's directive, and Clauses after its name.
void writeLoops(std::vector<Loop> &All, Team &Around, clang::SourceLocation HeadAt = {},
                llvm::StringRef Head = "", llvm::StringRef Clauses = "");
void describeLoops(std::vector<Loop> &All, clang::SourceLocation At, Unit &In);

/// A member cannot be hidden, so this has Scope use a variable in its place, and returns the name.
std::string standInFor(const Item &Part, Code Scope, Unit &In);
/// The declaration of a private copy for Scope.
std::string declareCopy(const Item &Private, Code Scope, Unit &In);
/// Whether a declaration of the same name would hide it from all of Scope.
bool canHide(const clang::ValueDecl &Variable, Code Scope);

std::string reductionClauses(llvm::ArrayRef<Reduction> All);
/// The directives that those clauses need for structs.
std::string declareReductions(std::vector<Loop> &All, Team &Around);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_SHARING_H
