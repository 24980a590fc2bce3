/// \file
/// Counted loops, and the values that subscripts take in them.
#ifndef FERRY_COMPILER_ACC_SUBSCRIPTS_H
#define FERRY_COMPILER_ACC_SUBSCRIPTS_H

#include "compiler/acc/Polynomial.h"
#include "compiler/acc/Uses.h"

namespace ferry::acc {

/// A loop in the form that OpenMP can share out.
struct LoopForm {
  static std::optional<LoopForm> of(const clang::Stmt &Loop, const Unit &In);

  const clang::VarDecl *Counter;
  const clang::Expr *First, *Bound;
  const clang::Expr *Step; ///< Null for 1.
  bool Subtracts;
  bool GoesDown;
  bool ReachesBound;
};

using Conditions = std::set<std::string>;

struct Range {
  Polynomial Least, Most;
  Conditions Signs;  ///< It holds only if these do.
  Conditions Counts; ///< Unless these hold, a loop is empty.
};

std::string allOf(const Conditions &All);

/// Reads the subscripts in Part as polynomials in its counters, and in what it leaves alone.
class Subscripts {
public:
  /// OnHost says whether a value that Part leaves alone can be had before the launch.
  Subscripts(const Uses &Part, const Unit &In, std::function<bool(const clang::Expr *)> OnHost)
      : Part(Part), In(In), OnHost(std::move(OnHost)) {}

  static std::string variableFor(const clang::VarDecl &Counter);

  std::optional<Polynomial> read(const clang::Expr *Value,
                                 llvm::ArrayRef<const clang::ForStmt *> Loops) const;
  /// Of Index in the loops after the first Fixed, whose counters stay in the result.
  std::optional<Range> range(const Polynomial &Index, llvm::ArrayRef<const clang::ForStmt *> Loops,
                             size_t Fixed = 0) const;
  /// Of an access's first subscript, in terms that the host knows.
  std::optional<Range> extent(const Access &Of) const;

private:
  std::optional<Polynomial> readVariable(const clang::VarDecl &Variable,
                                         llvm::ArrayRef<const clang::ForStmt *> Loops) const;
  std::optional<Range> rangeOfCounter(llvm::ArrayRef<const clang::ForStmt *> Loops) const;

  const Uses &Part;
  const Unit &In;
  std::function<bool(const clang::Expr *)> OnHost;
};

/// Widens one of All that differs from Next only by constants, or else adds Next.
void merge(std::vector<Range> &All, const Range &Next);
std::optional<int64_t> constantOf(const clang::Expr *Value, const Unit &In);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_SUBSCRIPTS_H
