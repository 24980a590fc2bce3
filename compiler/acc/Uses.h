/// \file
/// What a piece of code reads, writes and calls.
#ifndef FERRY_COMPILER_ACC_USES_H
#define FERRY_COMPILER_ACC_USES_H

#include "compiler/acc/Unit.h"

namespace ferry::acc {

using Code = llvm::ArrayRef<const clang::Stmt *>;

enum class Mode : uint8_t { Read, Assign, Update, Escape };

struct Access {
  /// From an object to a part of it, or to what it points to.
  struct Step {
    const clang::Expr *Of;
    const clang::ValueDecl *Member; ///< If null, the step is a subscript.
    const clang::Expr *Index;       ///< Null for 0.
    bool Follows;
  };

  bool writes() const { return How != Mode::Read; }
  bool follows() const;
  bool changesRoot() const { return writes() && !follows(); }
  /// The first subscript, or null.
  const Step *subscript() const;
  /// Names all up to that. One begins with another if it is a part of that, or lies behind it.
  std::string key() const;

  const clang::Expr *Place;
  const clang::Expr *Start; ///< What the steps begin with.
  const clang::VarDecl *Root = nullptr;
  bool IsOfThis = false;
  llvm::SmallVector<Step, 2> Steps;
  Mode How;
  const clang::Expr *Value = nullptr; ///< What is assigned.
  bool IsAtomic = false;
  llvm::SmallVector<const clang::ForStmt *> Loops; ///< Those around it, from the outermost.
  llvm::SmallVector<const clang::Expr *> Guards;   ///< Conditions that may keep it from happening.
};

/// A loop's `private` items are left out.
struct Uses {
  Uses(Code Statements, const Unit &In);

  bool any(const clang::VarDecl *Root, llvm::function_ref<bool(const Access &)> Test) const;
  bool changes(const clang::VarDecl *Root) const {
    return any(Root, std::mem_fn(&Access::changesRoot));
  }
  bool letsEscape(const clang::VarDecl *Root) const;
  /// Whether Value has no effects, and is the same throughout.
  bool leavesAlone(const clang::Expr *Value, const Unit &In) const;

  std::vector<Access> Accesses;
  llvm::SetVector<const clang::VarDecl *>
      Outer; ///< The variables that it uses and does not declare.
  llvm::DenseSet<const clang::VarDecl *> Locals;
  std::vector<const clang::Expr *> Calls;
  bool Jumps = false;     ///< Out of the code, or by `goto`.
  bool Continues = false; ///< A loop around the code.
  bool HasAtomics = false;
};

/// Null if it is not known.
const clang::FunctionDecl *calleeOf(const clang::Expr &Call);
/// Calls Visit for Root and what is in it, apart from lambdas and from the parts of what it returns
/// false for.
void walk(const clang::Stmt *Root, llvm::function_ref<bool(const clang::Stmt &)> Visit);
/// Whether Root or anything in it passes Test.
inline bool has(const clang::Stmt *Root, llvm::function_ref<bool(const clang::Stmt &)> Test) {
  bool Found = false;
  walk(Root, [&](const clang::Stmt &Node) { return !(Found |= Test(Node)); });
  return Found;
}

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_USES_H
