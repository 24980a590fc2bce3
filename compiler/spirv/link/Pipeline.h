/// \file
/// From the bitcode of a program's files to one SPIR-V module.
#ifndef FERRY_COMPILER_SPIRV_LINK_PIPELINE_H
#define FERRY_COMPILER_SPIRV_LINK_PIPELINE_H

#include "compiler/spirv/link/Interface.h"

#include "llvm/Support/Error.h"

namespace ferry {

struct LinkedProgram {
  std::string Spirv;
  Symbols Table;
};

/// Inputs are the paths of files that the pass plugin has lowered, and Support that of
/// deviceRTL/arch/SpirvSupport.cpp as bitcode.
llvm::Expected<LinkedProgram> linkProgram(llvm::ArrayRef<std::string> Inputs,
                                          llvm::StringRef Support);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_PIPELINE_H
