/// \file
/// Sections with gaps in `target update`.
#ifndef FERRY_COMPILER_HOST_SECTIONS_H
#define FERRY_COMPILER_HOST_SECTIONS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// Gives an abi::Section to each item that compiler/frontend/Sections.h has marked.
llvm::Error describeSections(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_SECTIONS_H
