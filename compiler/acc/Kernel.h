/// \file
/// Turns a compute construct, or a part of `kernels`, into one target region.
#ifndef FERRY_COMPILER_ACC_KERNEL_H
#define FERRY_COMPILER_ACC_KERNEL_H

#include "compiler/acc/Data.h"
#include "compiler/acc/Levels.h"

namespace ferry::acc {

struct Compute {
  Compute(const clang::OpenACCConstructStmt &Construct, const Scope &Outside);
  Compute(const Compute &) = delete;

  /// Whether the device may have a copy of the scalar, which no clause in sight shows.
  bool mayBePresent(const clang::VarDecl &Scalar) const;
  /// Whether the host has the value that the construct is to see, and may change it.
  bool isOnHost(const clang::VarDecl &Scalar) const;
  Team teamFor(Code Statements) const;

  const Directive Says;
  Scope Around; ///< With the construct itself.
  const Calls Runtime;
  const Setting Kind;
  const clang::Stmt *Body; ///< That of a combined construct is itself.
  const Uses InFunction;

  std::string Maps;                              ///< Its data clauses that go on `target`.
  llvm::DenseSet<const clang::VarDecl *> Mapped; ///< By those.
  llvm::DenseSet<const clang::VarDecl *>
      Fetched; ///< Scalars that the host has read off the device.
};

void writeKernel(const Compute &Region, Code Statements, clang::SourceLocation At);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_KERNEL_H
