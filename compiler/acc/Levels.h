/// \file
/// Which loops are shared among gangs, which are OpenMP's teams, and which among a gang's threads.
///
/// Workers have no level of their own. A nest is collapsed where that changes nothing, and so a
/// worker loop joins the gang loop around it or the vector loop in it. If it can join neither, it
/// runs in order.
#ifndef FERRY_COMPILER_ACC_LEVELS_H
#define FERRY_COMPILER_ACC_LEVELS_H

#include "compiler/acc/Dependence.h"

namespace ferry::acc {

enum class Setting : uint8_t { Parallel, Kernels, Serial };

struct Loop {
  bool isShared() const { return TakesGangs || TakesThreads; }
  /// Itself, and the loops that are collapsed with it.
  llvm::SmallVector<Loop *> members();

  const clang::Stmt *Whole; ///< With its directive.
  const clang::Stmt *For;
  std::optional<Directive> Says;
  bool IsGang = false, IsWorker = false, IsVector = false; ///< As the directive says.
  bool IsInCollapse = false;                               ///< By a clause of an outer loop.
  bool IsTested = false;
  Independence Verdict;
  std::vector<Loop> Inner;

  bool TakesGangs = false, TakesThreads = false;
  bool JoinsInner = false;
  bool IsReshaped = false; ///< Its gangs get more loops than the directives say.

  std::vector<Reduction> Reductions;
  std::string Open, Close; ///< Around its body or, if it runs in order, around itself.
};

/// The outermost loops in Statements, each with its verdict.
std::vector<Loop> findLoops(Code Statements, Setting Within, const Team &Around);
/// In the order of the source.
void forEachLoop(std::vector<Loop> &All, llvm::function_ref<void(Loop &)> Visit);

struct Freedom {
  bool Gangs = false, Threads = false;
  bool GangsUnasked = false; ///< Also for a loop that does not say `gang`.
  /// The kernel is one nest, and nothing can tell which gang has which iteration.
  bool IsOnlyNest = false;
  bool HasGangCount = false, KeepsShape = false;
};

/// AtLaunch is null if there is no launch that could test conditions.
void assignLevels(std::vector<Loop> &All, Freedom Free, const Team &Around, Conditions *AtLaunch);
/// The statements of an outer loop's body that come before Inner, if nothing else is there.
std::optional<llvm::SmallVector<const clang::Stmt *>> statementsBefore(const Loop &Inner,
                                                                       const Loop &Outer);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_LEVELS_H
