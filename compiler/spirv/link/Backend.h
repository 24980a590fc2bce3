/// \file
/// LLVM's optimiser and SPIR-V back end.
#ifndef FERRY_COMPILER_SPIRV_LINK_BACKEND_H
#define FERRY_COMPILER_SPIRV_LINK_BACKEND_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <string>

namespace ferry {

/// Passes is a pipeline as `opt -passes` takes it.
void runPasses(llvm::Module &M, llvm::StringRef Passes);

/// Returns the module in SPIR-V 1.2, which every Level Zero driver takes.
llvm::Expected<std::string> emitSpirv(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_BACKEND_H
