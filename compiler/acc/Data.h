/// \file
/// Data clauses, and the directives that are calls of the host library.
#ifndef FERRY_COMPILER_ACC_DATA_H
#define FERRY_COMPILER_ACC_DATA_H

#include "compiler/acc/Unit.h"

#include "clang/AST/ExprCXX.h"

namespace ferry::acc {

struct DataItem : Item {
  /// A pointer without a section, which often stands for what it leads to.
  bool isBarePointer() const {
    return Shape.empty() && Base->getType()->isPointerType() &&
           !llvm::isa<clang::CXXThisExpr>(Base);
  }

  int Flags; ///< abi::AccItemFlags
};

/// Those of clauses that name the same are merged.
std::vector<DataItem> dataItemsOf(const Directive &Says, const Unit &In);

struct Bounds {
  std::string First, Length;
};
Bounds boundsOf(const Item &Section, size_t Dimension, const Unit &In);

/// What the data clauses in sight say of a variable.
struct Mention {
  bool IsNamed = false;
  bool IsWhole = false;    ///< The variable itself.
  bool HasSection = false; ///< Of it, or of what it points to, without a condition.
  bool IsDevicePointer = false;
};

/// A place in a function.
struct Scope {
  Mention mentionOf(const clang::VarDecl &Variable) const;
  std::optional<clang::OpenACCDefaultClauseKind> defaultKind() const;

  Unit &In;
  const clang::FunctionDecl &Function;
  std::vector<Directive> Around; ///< Those with data clauses, from the outermost.
};

/// The pieces of code for one directive. Each of its expressions is evaluated once.
class Calls {
public:
  Calls(const Directive &Says, const Scope &At);

  /// The text of a clang::Location, as a literal.
  std::string place(clang::SourceLocation At) const;
  /// Declares Condition and Queue, and waits as the directive says.
  std::string prologue() const;
  /// A declaration, whose scope is the data region.
  std::string region(llvm::ArrayRef<DataItem> Items) const;
  std::string move(int Action, llvm::ArrayRef<DataItem> Items) const;
  std::string wait(const clang::Expr *Device, llvm::ArrayRef<clang::Expr *> Queues) const;
  std::string control() const;

  std::string Site;
  std::string Condition; ///< Empty if there is none.
  std::string Queue;
  bool IsAsync;

private:
  std::string arguments(llvm::ArrayRef<DataItem> Items) const;

  const Directive &Says;
  const Unit &In;
  std::string Function;
  std::string Suffix; ///< Keeps its names apart from other directives'.
};

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_DATA_H
