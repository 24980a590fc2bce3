/// \file
/// Changes to PTX as LLVM prints it.
#ifndef FERRY_COMPILER_NVPTX_LINK_PTXTEXT_H
#define FERRY_COMPILER_NVPTX_LINK_PTXTEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <string>

namespace ferry::link {

/// Joins parts of one module, keeping one copy of each variable and function that several hold.
/// The parts have no debug information, aliases or assembly outside functions.
std::string mergePtx(llvm::ArrayRef<std::string> Parts);

/// Gives the plain loads from global memory of each function in Operators its cache operator.
std::string setLoadCaches(llvm::StringRef Ptx, const llvm::StringMap<std::string> &Operators);

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_PTXTEXT_H
