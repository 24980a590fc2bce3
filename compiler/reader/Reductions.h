/// \file
/// Reductions and `copyprivate`: the constructs that hand the runtime a list of private variables.
#ifndef FERRY_COMPILER_READER_REDUCTIONS_H
#define FERRY_COMPILER_READER_REDUCTIONS_H

#include "compiler/ir/Calls.h"

namespace ferry {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock *, 8>;

struct ListItem {
  llvm::StoreInst *Entry; ///< Puts the variable's address in the list.
  llvm::Value *Variable;
  uint64_t Bytes; ///< 0 if not constant.
  llvm::Align Alignment;

  /// Whether it is, or may be, an aggregate with a pointer in it.
  bool mayPointIntoItself() const;
};

/// The call that combines the private copies of a construct's reduction clauses. The thread to
/// which it returns 1 holds the totals, and adds them to the originals.
class Reduction {
public:
  static llvm::SmallVector<Reduction, 1> in(llvm::Function &F);

  llvm::CallInst &call() const { return *Call; }
  bool isOverLeague() const;
  llvm::Value *list() const { return operand(0); }
  llvm::SmallVector<ListItem> items() const;
  /// The functions that move a list between lanes and between warps.
  llvm::Use &shuffle() const { return operand(1); }
  llvm::Use &warpCopy() const { return operand(2); }
  /// Over the league: the functions that store a list in a slot, load it, and combine it with one.
  llvm::Use &storeSlot() const { return operand(3); }
  llvm::Use &loadSlot() const { return operand(5); }
  llvm::Use &combineSlot() const { return operand(6); }
  /// The branch to the update of the originals, which its second successor follows. Null if the
  /// call's result is used in another way.
  llvm::BranchInst *test() const;
  /// void(list, other list), which applies the operators. Null once shuffle() is replaced, or if
  /// the front end's has an unknown shape.
  llvm::Function *combiner() const;

private:
  explicit Reduction(llvm::CallInst *Call) : Call(Call) {}
  llvm::Use &operand(unsigned AfterList) const;

  llvm::CallInst *Call;
};

bool isReduction(const llvm::CallBase &Call);
bool isCombiner(const llvm::Function &F);
/// The blocks in which the thread that holds a reduction's totals updates the originals.
BlockSet blocksThatCombine(const Reduction &Reduce);
BlockSet blocksThatCombine(llvm::Function &F);

/// The call that ends a `single` with a `copyprivate` clause.
class CopyPrivate {
public:
  static llvm::SmallVector<CopyPrivate, 1> in(llvm::Function &F);

  llvm::CallInst &call() const { return *Call; }
  llvm::Value *list() const { return Call->getArgOperand(3); }
  llvm::SmallVector<ListItem> items() const;
  /// void(list, list to copy from)
  llvm::Value *assign() const { return Call->getArgOperand(4); }
  llvm::Value *ranSingle() const { return Call->getArgOperand(5); }

private:
  explicit CopyPrivate(llvm::CallInst *Call) : Call(Call) {}

  llvm::CallInst *Call;
};

} // namespace ferry

#endif // FERRY_COMPILER_READER_REDUCTIONS_H
