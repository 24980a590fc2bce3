/// \file
/// Fortran's numeric intrinsics on NVIDIA GPUs. flang emits LLVM's intrinsics and calls of C's
/// library.
#ifndef FERRY_COMPILER_READER_FLANG_MATHS_H
#define FERRY_COMPILER_READER_FLANG_MATHS_H

#include "llvm/IR/Module.h"

namespace ferry::flang {

/// Those of libdevice that Device will need.
std::vector<std::string> nvidiasFunctionsFor(const llvm::Module &Device);
/// M holds them by now.
void callNvidiasFunctions(llvm::Module &M);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_MATHS_H
