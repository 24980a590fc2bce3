/// \file
/// Parallel regions. While the passes work, a region is a direct call of its outlined function that
/// carries the `if` and `num_threads` values in an operand bundle, so that analyses see through it.
#ifndef FERRY_COMPILER_LOWER_REGIONS_H
#define FERRY_COMPILER_LOWER_REGIONS_H

#include "compiler/ir/Calls.h"
#include "compiler/lower/Runtime.h"

namespace ferry {

/// Brings Clang's parallel calls into that form, and inlines its other outlined functions.
void exposeRegions(llvm::Module &M);

bool isRegion(const llvm::CallBase &Call);
/// Whether Call is a region, or leads to unknown code that could start one.
bool mayFork(const llvm::CallBase &Call, const Runtime &Library);
/// As `reaches`, for what a kernel does outside its own regions.
bool teamCodeReaches(llvm::Function &Kernel, CallTest Test);
llvm::Value *regionCondition(const llvm::CallBase &Region);
/// -1 without a clause.
llvm::Value *regionThreads(const llvm::CallBase &Region);
bool hasDefaultSize(const llvm::CallBase &Region);

/// Replaces Region by one that calls Body.
void retargetRegion(llvm::CallInst &Region, llvm::Function &Body,
                    llvm::ArrayRef<llvm::Value *> Arguments);

/// A region as the runtime takes it: Body(Arguments).
struct PackedRegion {
  llvm::Function *Body;
  llvm::Value *Arguments;
};
PackedRegion packRegion(llvm::IRBuilderBase &Builder, llvm::Function &Outlined,
                        llvm::ArrayRef<llvm::Value *> Arguments);

/// Lowers a region of a Lockstep kernel. Join asks for a barrier at its end.
void lowerLockstepRegion(llvm::CallInst &Region, bool Join, const Runtime &Library);
/// Lowers all regions that are left once the kernels' own are done.
void lowerOtherRegions(llvm::Module &M, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_REGIONS_H
