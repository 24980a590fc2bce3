/// \file
/// LLVM emits `atom` where the old value is not used. ptxas keeps that if any fence may follow, as
/// one does at the end of every kernel, and the warp cannot end until the value has come.
#ifndef FERRY_COMPILER_NVPTX_BLINDATOMICS_H
#define FERRY_COMPILER_NVPTX_BLINDATOMICS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry::ptx {

/// Makes `red` of each such relaxed atomic on global memory.
std::string blindAtomics(llvm::StringRef Ptx);

} // namespace ferry::ptx

#endif // FERRY_COMPILER_NVPTX_BLINDATOMICS_H
