/// \file
/// Starts parallel regions through the runtime.
#ifndef FERRY_COMPILER_LOWER_REGIONS_H
#define FERRY_COMPILER_LOWER_REGIONS_H

#include "compiler/lower/Runtime.h"
#include "compiler/reader/Regions.h"

namespace ferry {

/// A region as the runtime takes it: Body(Arguments).
struct PackedRegion {
  llvm::Function *Body;
  llvm::Value *Arguments;
};
PackedRegion packRegion(llvm::IRBuilderBase &Builder, llvm::Function &Outlined,
                        llvm::ArrayRef<llvm::Value *> Arguments);

/// Lowers a region of a Lockstep kernel. Join asks for a barrier at its end.
void lowerLockstepRegion(const Region &Inner, bool Join, const Runtime &Library);
/// Lowers all regions that are left once the kernels' own are done.
void lowerOtherRegions(llvm::Module &M, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_REGIONS_H
