/// \file
/// Changes to a syntax tree that Clang has checked and not yet compiled. Clang offers no interface
/// for most of them, so this folder is built without access control.
#ifndef FERRY_COMPILER_FRONTEND_EDITOR_H
#define FERRY_COMPILER_FRONTEND_EDITOR_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/AST/StmtOpenMP.h"

namespace ferry::frontend {

class Editor {
public:
  explicit Editor(clang::ASTContext &Context) : Context(Context) {}

  /// Whether this compilation is for a device, and whether that is a GPU.
  bool isForDevice() const { return Context.getLangOpts().OpenMPIsTargetDevice; }
  bool isForGpu() const;

  /// An error at the user's line. Why ends in the remedy.
  void refuse(clang::SourceLocation Place, const llvm::Twine &Why) const;
  /// At the file's end, when it is known which functions the device has.
  void refuseWhatWasPostponed();

  // Values of integer types. Unless said otherwise they are unsigned and have 64 bits, and operands
  // are converted to that.
  clang::Expr *number(uint64_t Value) const;
  clang::Expr *as(clang::QualType Type, clang::Expr *Value) const;
  clang::Expr *wide(clang::Expr *Value) const { return as(Context.UnsignedLongTy, Value); }
  clang::Expr *compute(clang::Expr *Left, clang::BinaryOperatorKind Operator,
                       clang::Expr *Right) const;
  /// In the type of Right. The result is an int.
  clang::Expr *compare(clang::Expr *Left, clang::BinaryOperatorKind Operator,
                       clang::Expr *Right) const;
  /// Test may be of any scalar type.
  clang::Expr *choose(clang::Expr *Test, clang::Expr *Then, clang::Expr *Else) const;
  clang::Expr *assign(clang::Expr *Place, clang::Expr *Value) const;
  clang::Expr *sequence(clang::Expr *First, clang::Expr *Then) const;
  clang::Expr *valueOf(clang::VarDecl &Variable) const;

  /// The address of a C function that something else defines.
  clang::Expr *function(llvm::StringRef Name, clang::QualType Type) const;
  clang::Expr *call(llvm::StringRef Name, clang::QualType Result,
                    llvm::ArrayRef<clang::Expr *> Arguments = {}) const;
  clang::Stmt *block(llvm::ArrayRef<clang::Stmt *> Statements) const;
  void setClauses(clang::OMPExecutableDirective &Directive,
                  llvm::ArrayRef<clang::OMPClause *> Clauses) const;

  clang::ASTContext &Context;
  clang::SourceLocation Here; ///< Of all that is made.
  /// If set, a refusal holds only if this turns out to be device code.
  const clang::ValueDecl *Within = nullptr;

private:
  mutable std::vector<std::tuple<const clang::ValueDecl *, clang::SourceLocation, std::string>>
      Postponed;
};

/// Calls Visit for each part of Parent, which it may replace. The part of a directive is its
/// statement, without the layers that capture variables.
void forEachPart(clang::Stmt &Parent, llvm::function_ref<void(clang::Stmt *&)> Visit);
/// Whether Root or anything in it passes Test.
bool contains(clang::Stmt *Root, llvm::function_ref<bool(const clang::Stmt &)> Test);
/// Null unless that is all that Value is, apart from parentheses and conversions.
clang::VarDecl *variableOf(const clang::Stmt *Value);

} // namespace ferry::frontend

#endif // FERRY_COMPILER_FRONTEND_EDITOR_H
