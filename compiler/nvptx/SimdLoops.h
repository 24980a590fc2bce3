/// \file
/// Shares one `simd` loop among the lanes of a warp, which all come to it with the same values.
#ifndef FERRY_COMPILER_NVPTX_SIMDLOOPS_H
#define FERRY_COMPILER_NVPTX_SIMDLOOPS_H

#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"

#include <optional>

namespace ferry {

class SimdLoop {
public:
  /// L is innermost, simplified and in LCSSA form. Empty if it cannot be shared, or would not gain.
  static std::optional<SimdLoop> read(llvm::Loop &L, llvm::DominatorTree &Tree,
                                      llvm::ScalarEvolution &Evolution);

  bool contains(const llvm::Instruction &I) const { return L->contains(&I); }
  /// 0 if it is none.
  unsigned constantLength() const { return Evolution->getSmallConstantTripCount(L); }
  /// Null unless the length depends on nothing else.
  const llvm::Argument *lengthParameter() const;

  /// Computes what `share` needs. It uses the analyses, so it comes first for all loops.
  void prepare();
  void share();

private:
  struct Induction {
    llvm::PHINode *Phi;
    const llvm::SCEV *Step;
    llvm::Value *StepValue = nullptr;
  };
  struct Total {
    llvm::PHINode *Phi;
    llvm::RecurKind Kind;
  };

  SimdLoop(llvm::Loop &L, llvm::ScalarEvolution &Evolution) : L(&L), Evolution(&Evolution) {}
  bool readPhi(llvm::PHINode &Phi, llvm::DominatorTree &Tree);
  bool walksAlongMemory() const;
  const Total *totalOf(const llvm::PHINode &AtExit) const;
  void orderAccesses(llvm::Value *Rounds, llvm::Value *Lane);

  llvm::Loop *L;
  llvm::ScalarEvolution *Evolution;
  llvm::SmallVector<Induction, 2> Inductions;
  llvm::SmallVector<Total, 2> Totals;
  llvm::Value *Last = nullptr; ///< The number of the last iteration.
};

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_SIMDLOOPS_H
