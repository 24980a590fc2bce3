/// \file
/// Which loops are shared among gangs, which are OpenMP's teams, and which among a gang's threads.
///
/// A nest is collapsed where that changes nothing. A worker loop that does more than to hold a
/// vector loop divides the threads into workers and their lanes, as in Workers.h.
#ifndef FERRY_COMPILER_ACC_LEVELS_H
#define FERRY_COMPILER_ACC_LEVELS_H

#include "compiler/acc/Dependence.h"

#include "llvm/ADT/MapVector.h"

namespace ferry::acc {

enum class Setting : uint8_t { Parallel, Kernels, Serial };

/// How the lanes of a worker run its iteration.
struct Crew {
  int64_t Lanes = 0, Workers = 0; ///< As planned; a launch may have other numbers.
  /// What the first lane runs alone, with the private variables that it then passes on.
  llvm::MapVector<const clang::Stmt *, llvm::SmallVector<const clang::VarDecl *>> Single;
  llvm::SmallVector<const clang::Expr *> Tests; ///< The conditions that decide what they all do.
  std::vector<Item> Slices; ///< The private arrays that they share, in the gang's memory.
};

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
  LoopForm Form{}; ///< Without a counter if it has none.
  Independence Verdict;
  std::vector<Loop> Inner;

  bool TakesGangs = false, TakesThreads = false;
  std::optional<Crew> Workers; ///< If the threads that it takes are workers with lanes.
  std::string WhyNoWorkers;
  bool TakesLanes = false;
  bool JoinsInner = false;
  bool IsReshaped = false; ///< Its gangs get more loops than the directives say.

  std::vector<Reduction> Reductions;
  std::vector<Reduction> OverLanes; ///< Those of them whose variables a worker has to itself.
  std::string Open, Close;          ///< Around its body or, if it runs in order, around itself.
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
  Crew Sizes{}; ///< Without lanes if workers can have none.
};

/// AtLaunch is null if there is no launch that could test conditions.
void assignLevels(std::vector<Loop> &All, const Freedom &Free, const Team &Around,
                  Conditions *AtLaunch);
/// The statements of an outer loop's body that come before Inner, if nothing else is there.
std::optional<llvm::SmallVector<const clang::Stmt *>> statementsBefore(const Loop &Inner,
                                                                       const Loop &Outer);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_LEVELS_H
