/// \file
/// Making and measuring variables.
#ifndef FERRY_COMPILER_IR_VARIABLES_H
#define FERRY_COMPILER_IR_VARIABLES_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace ferry {

inline constexpr unsigned GlobalAddressSpace = 1, SharedAddressSpace = 3;

/// The first instruction after F's leading locals.
llvm::Instruction *startOfCode(llvm::Function &F);

/// A local of F. Its address is generic, as all that a front end passes around are.
llvm::AllocaInst *createLocal(llvm::Function &F, llvm::Type *Type,
                              llvm::Align Alignment = llvm::Align(16));
llvm::AllocaInst *createLocalBytes(llvm::Function &F, uint64_t Bytes);
/// The generic address of a new variable with one instance per block.
llvm::Constant *createShared(llvm::Module &M, llvm::Type *Type, llvm::Align Alignment,
                             const llvm::Twine &Name);
/// Adds a constant that the host library can find by its name, in the image.
llvm::GlobalVariable *publishConstant(llvm::Module &M, llvm::Constant *Value,
                                      const llvm::Twine &Name, unsigned AddressSpace = 0);

/// 0 if it is not constant.
uint64_t sizeOf(const llvm::AllocaInst &Local);
llvm::SmallVector<llvm::AllocaInst *> localsOf(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_IR_VARIABLES_H
