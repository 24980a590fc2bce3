/// \file
/// Turns IR into PTX, for the device link and for the JIT.
#ifndef FERRY_COMPILER_NVPTX_BACKEND_H
#define FERRY_COMPILER_NVPTX_BACKEND_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace ferry::ptx {

/// Call it once, before the rest. Options are for LLVM, as after -mllvm; unknown ones are skipped.
void startBackEnd(llvm::ArrayRef<llvm::StringRef> Options);

/// The feature, such as "+ptx88", for the newest PTX that any of the functions was compiled for.
std::string ptxFeature(const llvm::Module &M);

/// Level is the digit of -O.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(const llvm::Module &M,
                                                                   llvm::StringRef Architecture,
                                                                   llvm::StringRef Feature,
                                                                   char Level);

/// The result has the repairs of PtxRepairs.h. Spoils M.
llvm::Expected<std::string> emit(llvm::Module &M, llvm::TargetMachine &Machine);

} // namespace ferry::ptx

#endif // FERRY_COMPILER_NVPTX_BACKEND_H
