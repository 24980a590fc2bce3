/// \file
/// Decides what an optimised kernel would gain by assuming of its pointer parameters.
#ifndef FERRY_COMPILER_PLAN_ASSUMPTIONS_H
#define FERRY_COMPILER_PLAN_ASSUMPTIONS_H

#include "abi/KernelAbi.h"

#include "llvm/IR/Instructions.h"

namespace ferry {

/// Metadata on the loads and stores of iterations that the fast form takes to be independent.
inline constexpr char BatchedAccess[] = "ferry.batched";

struct ParameterAccess {
  llvm::Instruction *Access;
  const llvm::Argument *Parameter;
  llvm::Align
      OffsetAlignment; ///< Of its distance from where the parameter points, up to FastAlignment.
};

struct Assumptions {
  llvm::SmallVector<ParameterAccess> Accesses;
  uint32_t Apart = 0, Written = 0, Aligned = 0, Carried = 0; ///< As in abi::KernelTraits.
};

/// 0 for the launch block, and for a parameter beyond the first 32.
uint32_t bitOf(const llvm::Argument &Parameter);

/// Null unless I is a load, a store or an atomic operation on one known object.
const llvm::Value *objectAccessedBy(const llvm::Instruction &I);

Assumptions planAssumptions(llvm::Function &Kernel, abi::KernelShape Shape);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_ASSUMPTIONS_H
