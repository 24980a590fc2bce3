/// \file
/// Worksharing and distribute loops, in functions whose scalars are in SSA form.
#ifndef FERRY_COMPILER_READER_LOOPS_H
#define FERRY_COMPILER_READER_LOOPS_H

#include "compiler/reader/Regions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

namespace ferry {

/// The schedule that a call which starts a loop asks for: an abi::Schedule with its modifiers.
llvm::Use &scheduleOf(llvm::CallInst &Start);

/// See abi::UnlikeLoopsMark.
bool countsUnlikeHost(const llvm::Function &F);

/// A loop with a static schedule. Its iterations are numbered from 0. A call asks for the first
/// piece of them, which it receives in the variables below.
class StaticLoop {
public:
  static llvm::SmallVector<StaticLoop, 1> distributedIn(llvm::Function &F);
  static llvm::SmallVector<StaticLoop, 1> worksharedIn(llvm::Function &F);

  llvm::CallInst &call() const { return *Start; }
  llvm::Value *isLast() const { return Start->getArgOperand(3); }
  llvm::Value *lower() const { return Start->getArgOperand(4); }
  llvm::Value *upper() const { return Start->getArgOperand(5); }
  llvm::Value *stride() const { return Start->getArgOperand(6); }
  /// A number, of the counter's type.
  llvm::Value *chunk() const { return Start->getArgOperand(8); }
  /// The number of the whole loop's last iteration, or null.
  llvm::Value *lastIteration() const;
  bool isSigned() const;
  bool isChunked() const;
  /// Whether the front end chose the chunk, which it then makes a block's size.
  bool hasBlockSizeChunk() const;

  /// The additions of the stride that are checked for overflow.
  llvm::SmallVector<llvm::WithOverflowInst *> checkedSteps() const;

  /// The regions that share out each piece of this distribute loop: none, one, or one for each
  /// value of `if(simd:)`.
  llvm::SmallVector<Region, 2> innerRegions() const;
  /// The last iteration of the piece that such a region is given, in 64 bits.
  static llvm::Value *endOfPiece(const Region &Inner);
  /// Whether this is `teams loop` as Clang miscompiles it after a separate `target`: it hands out
  /// pieces of a block's size, then runs the first iteration of each in every thread.
  bool skipsIterations() const;

private:
  explicit StaticLoop(llvm::CallInst *Start) : Start(Start) {}

  llvm::CallInst *Start;
};

/// The loops in the code that follow a StaticLoop's call. For `if(simd:)` Clang makes two copies of
/// a loop, and sometimes of the call, all on the same variables.
class LoopNest {
public:
  explicit LoopNest(const StaticLoop &Of);

  /// The loops that step from one piece to the next.
  llvm::SmallSetVector<llvm::Loop *, 2> overPieces() const;
  /// The loops that walk through one piece.
  llvm::SmallVector<llvm::Loop *> withinPiece(llvm::Loop &Outer) const;
  /// The branch that compares L's counter in every round, and leaves L by its second successor.
  /// Null if there is none.
  llvm::BranchInst *exitTest(llvm::Loop &L) const;
  /// Whether all of those loops have one.
  bool hasExitTests() const;
  /// The 64-bit divisions and subtractions that take a collapsed nest's indices from its counter.
  /// No result exceeds the counter, and no divisor is negative.
  llvm::SmallVector<llvm::Instruction *> indexOperations() const;

private:
  bool isCounter(const llvm::Value *V) const;

  StaticLoop Of;
  llvm::DominatorTree Tree;
  llvm::LoopInfo Info;
};

} // namespace ferry

#endif // FERRY_COMPILER_READER_LOOPS_H
