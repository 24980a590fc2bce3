/// \file
/// Worksharing and distribute loops.
#ifndef FERRY_COMPILER_LOWER_LOOPS_H
#define FERRY_COMPILER_LOWER_LOOPS_H

#include "abi/DeviceInterface.h"
#include "compiler/ir/Calls.h"
#include "compiler/lower/Runtime.h"

namespace ferry {

/// A view of one of Clang's `static_init` calls, in a function whose other locals are in SSA form.
class StaticLoop {
public:
  static llvm::SmallVector<StaticLoop, 1> distributedIn(llvm::Function &F);
  static llvm::SmallVector<StaticLoop, 1> workshared(llvm::Function &F);

  /// The parallel regions that share out each piece of this distribute loop: none, one, or one for
  /// each value of `if(simd:)`.
  CallList innerRegions() const;

  /// Whether this is `teams loop` as Clang miscompiles it after a separate `target`: it hands out
  /// pieces of a block's size, then runs the first iteration of each in every thread.
  bool skipsIterations() const;

  /// Whether this distribute loop and the loops in its innerRegions can be one loop over the grid.
  bool canFlatten() const;

  /// Few means that a thread will seldom run more than one piece, so unrolling is a loss.
  enum class Pieces { Few, Many };
  /// Each of these replaces the call, which ends this view.
  void flatten(Pieces Expected, const Runtime &Library) const;
  void lower(abi::Sharing Among, Pieces Expected, const Runtime &Library) const;

private:
  explicit StaticLoop(llvm::CallInst *Init) : Init(Init) {}
  static llvm::SmallVector<StaticLoop, 1> find(llvm::Function &F, llvm::StringRef Prefix);

  bool isChunked() const;
  bool hasBlockSizeChunk() const;

  llvm::CallInst *Init;
};

/// Lowers the loops that F still has.
void lowerWorksharing(llvm::Function &F, const Runtime &Library);

/// Drops the requests to vectorise that `simd` leaves. A GPU's lanes are its threads, and the
/// vectoriser warns of each request that it cannot meet.
void dropVectorHints(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_LOOPS_H
