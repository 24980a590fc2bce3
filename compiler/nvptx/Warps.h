/// \file
/// Calls of NVIDIA's intrinsics by their names, which are the same in every LLVM.
#ifndef FERRY_COMPILER_NVPTX_WARPS_H
#define FERRY_COMPILER_NVPTX_WARPS_H

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace ferry {

inline constexpr char WarpBarrier[] = "llvm.nvvm.bar.warp.sync";

inline llvm::Value *callTarget(llvm::IRBuilderBase &Builder, const llvm::Twine &Name,
                               llvm::Type *Result, llvm::ArrayRef<llvm::Value *> Arguments = {}) {
  auto *Type = llvm::FunctionType::get(
      Result, llvm::map_to_vector(Arguments, std::mem_fn(&llvm::Value::getType)), false);
  return Builder.CreateCall(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(Name.str(), Type), Arguments);
}

/// Mask is null for the whole warp.
inline llvm::Value *syncLanes(llvm::IRBuilderBase &Builder, llvm::Value *Mask = nullptr) {
  return callTarget(Builder, WarpBarrier, Builder.getVoidTy(), Mask ? Mask : Builder.getInt32(~0U));
}

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_WARPS_H
