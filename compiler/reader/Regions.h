/// \file
/// Parallel regions. Once a module is read, a region is a direct call of its body that carries the
/// `if` and `num_threads` values in an operand bundle, so that analyses see through it.
#ifndef FERRY_COMPILER_READER_REGIONS_H
#define FERRY_COMPILER_READER_REGIONS_H

#include "compiler/ir/Calls.h"

#include "llvm/IR/IRBuilder.h"

namespace ferry {

bool isRegion(const llvm::CallBase &Call);
/// Whether Call is a region, or leads to unknown code that could start one.
bool mayFork(const llvm::CallBase &Call);
/// As `reaches`, for what a kernel does outside its own regions.
bool teamCodeReaches(llvm::Function &Kernel, CallTest Test);

/// What a region takes from the code around it: a value, or the address of a variable.
struct Capture {
  llvm::Value *Outside;
  llvm::Argument *Inside;
};

class Region {
public:
  explicit Region(const llvm::CallBase &Call);
  static llvm::SmallVector<Region, 2> in(llvm::Function &F);
  static Region create(llvm::IRBuilderBase &Builder, llvm::Function &Body,
                       llvm::ArrayRef<llvm::Value *> Captured, llvm::Value *Condition,
                       llvm::Value *Threads);

  llvm::CallInst &call() const { return *Call; }
  llvm::Function &body() const { return *Call->getCalledFunction(); }
  llvm::SmallVector<Capture> captures() const;
  llvm::Value *condition() const { return clause(0); }
  /// -1 without a clause.
  llvm::Value *threads() const { return clause(1); }
  bool hasDefaultSize() const;

  bool operator==(const Region &) const = default;

private:
  llvm::Value *clause(unsigned Index) const;

  llvm::CallInst *Call;
};

/// The bodies of a kernel's own regions, each once, and then the kernel.
llvm::SmallVector<llvm::Function *> kernelAndRegions(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_READER_REGIONS_H
