/// \file
/// Functions that device code needs and Clang would leave out.
#ifndef FERRY_COMPILER_FRONTEND_FUNCTIONS_H
#define FERRY_COMPILER_FRONTEND_FUNCTIONS_H

#include "compiler/frontend/Editor.h"

#include "clang/AST/ExprCXX.h"

#include "clang/AST/DeclCXX.h"

namespace ferry::frontend {

/// Marks the virtual functions of Class that are `declare target`, for
/// compiler/host/VirtualCalls.h, and returns them. Left alone, Clang emits an inline one for the
/// device only if device code constructs an object of its class.
llvm::SmallVector<clang::Decl *> markVirtualFunctions(clang::CXXRecordDecl &Class,
                                                      const Editor &Edit);

/// Clang's headers send `exp` and its kin to NVIDIA's library, but not `__builtin_exp`, nor a
/// function that the program has declared for itself. Under -ffast-math, some go to the GPU's
/// approximations.
void callNvidiasMaths(clang::CallExpr &Call, const Editor &Edit);

/// Clang looks for a generic lambda's kernels in its template, and crashes. This shows it the
/// instance. Several could not be told apart, and are refused.
void showInstance(clang::LambdaExpr &Generic, const Editor &Edit);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_FUNCTIONS_H
