/// \file
/// What a kernel tells NVIDIA's back end, which LLVM 19 reads from metadata and 22 from attributes.
#ifndef FERRY_COMPILER_IR_LAUNCHBOUNDS_H
#define FERRY_COMPILER_IR_LAUNCHBOUNDS_H

#include "llvm/IR/Function.h"

namespace ferry {

void clearLaunchBounds(llvm::Function &Kernel);
void limitThreads(llvm::Function &Kernel, uint32_t Most);
/// A lower limit that the kernel already has stays.
void limitRegisters(llvm::Function &Kernel, uint32_t Most);
/// Spares each thread its copy of a first parameter that is passed by value.
void readFirstParameterInPlace(llvm::Function &Kernel);
/// Gives a clone what older LLVMs keep outside a kernel: its bounds, and that it is one.
void copyKernelProperties(llvm::Function &From, llvm::Function &To);

} // namespace ferry

#endif // FERRY_COMPILER_IR_LAUNCHBOUNDS_H
