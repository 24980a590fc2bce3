/// \file
/// What the arithmetic of an address says about its alignment.
#ifndef FERRY_COMPILER_IR_ALIGNMENT_H
#define FERRY_COMPILER_IR_ALIGNMENT_H

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Value.h"

namespace ferry {

struct AlignedOffset {
  const llvm::Value *Base; ///< Where the chain of getelementptr starts.
  llvm::Align Alignment;   ///< Of the distance from there.
};

AlignedOffset splitAddress(const llvm::Value *Address, llvm::Align Most,
                           const llvm::DataLayout &Layout);

/// Does nothing unless Access is a load or a store.
void raiseAlignment(llvm::Value *Access, llvm::Align Least);

} // namespace ferry

#endif // FERRY_COMPILER_IR_ALIGNMENT_H
