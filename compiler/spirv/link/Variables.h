/// \file
/// The initial values of variables.
#ifndef FERRY_COMPILER_SPIRV_LINK_VARIABLES_H
#define FERRY_COMPILER_SPIRV_LINK_VARIABLES_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Leaves no pointer in them. The constructor kernel stores the addresses of other variables, so
/// that the driver need not relocate anything.
void initialisePointersAtRunTime(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_VARIABLES_H
