/// \file
/// What is known of the surveyed file as a whole, and views of its directives.
#ifndef FERRY_COMPILER_ACC_UNIT_H
#define FERRY_COMPILER_ACC_UNIT_H

#include "compiler/acc/Source.h"

#include "clang/AST/DeclOpenACC.h"
#include "clang/AST/StmtOpenACC.h"
#include "llvm/ADT/SetVector.h"

namespace ferry::acc {

/// The outermost kind of parallel loop that a function may have.
enum class Level : uint8_t { Sequential, Vector, Worker, Gang };

/// A variable or section in a clause.
struct Item {
  explicit Item(const clang::Expr *Written);

  const clang::Expr *Whole;
  const clang::Expr *Base;                      ///< What the dimensions apply to.
  llvm::SmallVector<const clang::Expr *> Shape; ///< Sections and subscripts, from the left.
  const clang::VarDecl *Root = nullptr;         ///< Null for `this` and its members.
  bool IsOfRoot = false;                        ///< Base is Root, and no member of it.
  bool IsPart = false;                          ///< Base is a member, and not one of `this`.
};

struct Reduction {
  std::string Operator;
  const clang::VarDecl *Root;
  std::string Text;
  clang::QualType Type;
};

struct Unit;

class Directive {
public:
  Directive(const clang::OpenACCConstructStmt &Construct, const Unit &In);
  Directive(clang::OpenACCDirectiveKind Kind, clang::SourceLocation At,
            llvm::ArrayRef<const clang::OpenACCClause *> All, const Unit &In);

  template <class Clause> const Clause *find() const {
    const auto *Found = llvm::find_if(Clauses, llvm::IsaPred<Clause>);
    return Found == Clauses.end() ? nullptr : llvm::cast<Clause>(*Found);
  }

  /// A part of a variable has no Root here, since the rest of that is not private.
  template <class Clause> std::vector<Item> copies() const {
    std::vector<Item> All = items<Clause>();
    for (Item &Each : All)
      Each.Root = Each.IsPart ? nullptr : Each.Root;
    return All;
  }

  template <class Clause> std::vector<Item> items() const {
    std::vector<Item> All;
    for (const clang::OpenACCClause *Each : Clauses)
      if (const auto *List = llvm::dyn_cast<Clause>(Each))
        for (const clang::Expr *Written : List->getVarList())
          All.emplace_back(Written);
    return All;
  }

  std::string name() const;

  clang::OpenACCDirectiveKind Kind;
  clang::SourceLocation At;
  /// Those that apply to the device, with the ones for its type first. Reductions are apart.
  llvm::SmallVector<const clang::OpenACCClause *> Clauses;
  std::vector<Reduction> Reductions;
};

struct Routine {
  Level Outermost = Level::Sequential;
  std::string Bound; ///< The declarator of what device code calls instead, if anything.
};

/// A line of -Minfo, about the kernel or routine at a place.
struct Remark {
  clang::SourceLocation At;
  char Topic; ///< An abi::RegionTopic.
  std::string Text;
};

struct Unit {
  bool isForDevice() const { return Context.getLangOpts().OpenMPIsTargetDevice; }
  std::string text(const clang::Expr *Written) const { return Text.text(Written); }
  unsigned lineOf(clang::SourceLocation At) const;
  /// An error at the user's line. Why ends in the remedy.
  void refuse(clang::SourceLocation At, const llvm::Twine &Why);

  clang::ASTContext &Context;
  Source &Text;
  std::string DeviceType;
  /// The survey reads `reduction` as `private`, since Clang refuses valid ones. These are their
  /// operators, by where the clause begins.
  const llvm::DenseMap<clang::SourceLocation, std::string> &Operators;

  // All are keyed by first declarations.
  llvm::DenseMap<const clang::FunctionDecl *, Routine> Routines{};
  llvm::DenseSet<const clang::VarDecl *> Declared{}; ///< Globals that the device has too.
  llvm::SetVector<const clang::VarDecl *> Linked{};  ///< Those that it has while they are mapped.
  llvm::SetVector<const clang::VarDecl *> DevicePointers{}; ///< Those in `deviceptr`.
  llvm::DenseSet<const clang::VarDecl *> Named{}; ///< In a data clause, or by their address.

  llvm::DenseSet<const clang::VarDecl *> Constants{}; ///< Globals that routines read.

  std::set<std::string> PrivateParts{}; ///< The paths of the members that some clause copies.

  std::vector<Remark> Remarks;
  llvm::DenseSet<clang::SourceLocation> Refused{};
};

/// Null unless that is all that Value is, apart from parentheses and conversions.
const clang::VarDecl *variableOf(const clang::Stmt *Value);
/// Alike for the ways to write one member of one variable. Empty for anything but a member.
std::string pathOf(const clang::Stmt &Place, const Unit &In);
/// A type that depends on a template's parameters counts as one.
bool isScalar(const clang::VarDecl &Variable);
bool isPointer(const clang::VarDecl &Variable);
std::string signatureOf(const clang::FunctionDecl &Function);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_UNIT_H
