/// \file
/// Atomic operations, which the pass plugin has made relaxed. SPIR-V has none on fewer than 32
/// bits, and the back end would make plain accesses of atomic loads and stores.
#ifndef FERRY_COMPILER_SPIRV_LINK_ATOMICS_H
#define FERRY_COMPILER_SPIRV_LINK_ATOMICS_H

#include "llvm/IR/Module.h"

namespace ferry {

void lowerAtomics(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_ATOMICS_H
