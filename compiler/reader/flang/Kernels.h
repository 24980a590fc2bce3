/// \file
/// Makes a kernel of each target region's code for the host, and a launch that fits it.
#ifndef FERRY_COMPILER_READER_FLANG_KERNELS_H
#define FERRY_COMPILER_READER_FLANG_KERNELS_H

#include "compiler/reader/flang/Notes.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry::flang {

/// A kernel gets the values that flang computes on the host, such as its loops' bounds. In place of
/// a descriptor that it only reads, it gets the address of the data and the fields that it uses.
llvm::Error makeKernels(llvm::Module &Host, const Notes &Known);

bool isMadeKernel(const llvm::Function &F);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_KERNELS_H
