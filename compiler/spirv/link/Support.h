/// \file
/// Calls of deviceRTL/arch/SpirvSupport.cpp, and the form of a refusal.
#ifndef FERRY_COMPILER_SPIRV_LINK_SUPPORT_H
#define FERRY_COMPILER_SPIRV_LINK_SUPPORT_H

#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Declares Name, with the types of this use, and calls it.
llvm::CallInst *callSupport(llvm::IRBuilderBase &Builder, llvm::Type *Result,
                            const llvm::Twine &Name, llvm::ArrayRef<llvm::Value *> Arguments = {});

bool isSpirvKernel(const llvm::Function &F);

/// F's instructions of one kind, as a list that changing F does not disturb.
template <class T> llvm::SmallVector<T *> instructionsOf(llvm::Function &F) {
  llvm::SmallVector<T *> Found;
  for (llvm::BasicBlock &Block : F)
    for (llvm::Instruction &I : Block)
      if (auto *Each = llvm::dyn_cast<T>(&I))
        Found.push_back(Each);
  return Found;
}

void replace(llvm::Instruction &Old, llvm::Value *New);

/// "F's name in the user's words" followed by Problem.
llvm::Error refuse(const llvm::Function &F, const llvm::Twine &Problem);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_SUPPORT_H
