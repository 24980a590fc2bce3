/// \file
/// printf. OpenCL's has fewer conversions than C's, and takes only literal strings.
#ifndef FERRY_COMPILER_SPIRV_LINK_PRINTING_H
#define FERRY_COMPILER_SPIRV_LINK_PRINTING_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Keeps the optimiser from merging two calls into one whose format is no literal.
void keepPrintsApart(llvm::Module &M);

/// Leaves only calls with numbers for arguments, and formats that OpenCL knows.
llvm::Error simplifyPrints(llvm::Module &M);

/// Makes them OpenCL's calls, once pointers are generic.
void lowerPrints(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_PRINTING_H
