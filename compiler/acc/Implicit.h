/// \file
/// The data that a kernel uses and that no clause of its own moves.
#ifndef FERRY_COMPILER_ACC_IMPLICIT_H
#define FERRY_COMPILER_ACC_IMPLICIT_H

#include "compiler/acc/Data.h"
#include "compiler/acc/Team.h"

namespace ferry::acc {

struct ImplicitData {
  std::string Setup;   ///< Declarations for the host.
  std::string Clauses; ///< Of `target`.
  /// The addresses of what may be gone or changed soon after the launch, unless it is present.
  std::vector<std::string> Fleeting;
};

/// Settled are the variables that the construct's own clauses have dealt with.
ImplicitData planImplicitData(const Team &Kernel, const Scope &Around,
                              const llvm::DenseSet<const clang::VarDecl *> &Settled,
                              clang::SourceLocation At);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_IMPLICIT_H
