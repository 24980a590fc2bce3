/// \file
/// The code around a loop, which one gang runs: a kernel's, or a routine's.
#ifndef FERRY_COMPILER_ACC_TEAM_H
#define FERRY_COMPILER_ACC_TEAM_H

#include "compiler/acc/Scalars.h"

namespace ferry::acc {

struct Team {
  Team(Code Statements, Unit &In) : In(In), Statements(Statements), Used(Statements, In) {}

  /// Whether anything may need the value that Loop leaves in a scalar.
  bool outlives(const clang::VarDecl &Scalar, const clang::Stmt &Loop) const {
    return Shared.contains(&Scalar) ||
           (Used.letsEscape(&Scalar) && !Uses(&Loop, In).letsEscape(&Scalar)) ||
           isReadAfter(Loop, Statements, Scalar, In);
  }

  Unit &In;
  const llvm::SmallVector<const clang::Stmt *> Statements;
  const Uses Used;
  /// The scalars of which there is one copy for all gangs.
  llvm::DenseSet<const clang::VarDecl *> Shared;
  /// The variables and sections from outside of which each gang has a copy.
  llvm::DenseSet<const clang::VarDecl *> Copied;
  std::set<std::string> CopiedParts; ///< The same for members, by their paths.
  llvm::DenseSet<const clang::VarDecl *> DevicePointers;
  std::vector<Reduction> Reductions; ///< Over the gangs.
};

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_TEAM_H
