/// \file
/// Finds NVIDIA's assembler.
#ifndef FERRY_COMPILER_NVPTX_PTXAS_H
#define FERRY_COMPILER_NVPTX_PTXAS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

namespace ferry::ptx {

/// As Clang does: in Toolkit, which is empty if Clang has found none, and then in PATH.
inline llvm::Expected<std::string> findPtxas(llvm::StringRef Toolkit) {
  if (std::string Own = Toolkit.str() + "/bin/ptxas"; llvm::sys::fs::can_execute(Own))
    return Own;
  if (auto InPath = llvm::sys::findProgramByName("ptxas"))
    return *InPath;
  return llvm::createStringError(
      "there is no ptxas, which the CUDA toolkit holds; name a toolkit with --cuda-path=FOLDER, or "
      "leave the assembling to the driver with --ferry-code=ptx");
}

} // namespace ferry::ptx

#endif // FERRY_COMPILER_NVPTX_PTXAS_H
