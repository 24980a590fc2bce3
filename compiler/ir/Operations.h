/// \file
/// Tests on single values.
#ifndef FERRY_COMPILER_IR_OPERATIONS_H
#define FERRY_COMPILER_IR_OPERATIONS_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"

namespace ferry {

inline bool equals(const llvm::Value *V, uint64_t Number) {
  const auto *Known = llvm::dyn_cast<llvm::ConstantInt>(V);
  return Known && Known->equalsInt(Number);
}

inline const llvm::Value *withoutCasts(const llvm::Value *V) {
  while (const auto *Cast = llvm::dyn_cast<llvm::CastInst>(V))
    V = Cast->getOperand(0);
  return V;
}

inline bool isLoadOf(const llvm::Value *V, const llvm::Value *Address) {
  const auto *Load = llvm::dyn_cast<llvm::LoadInst>(withoutCasts(V));
  return Load && Load->getPointerOperand() == Address;
}

/// A GPU has no divider, and its routine for 64 bits takes longer than most loop bodies.
inline bool isLongDivision(const llvm::Instruction &I) {
  return I.isIntDivRem() && I.getType()->isIntegerTy(64) &&
         !llvm::isa<llvm::Constant>(I.getOperand(1));
}

} // namespace ferry

#endif // FERRY_COMPILER_IR_OPERATIONS_H
