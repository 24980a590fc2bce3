#include "compiler/spirv/link/Traps.h"

#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {

void lowerTraps(Module &M) {
  FunctionSet Trapping = functionsThatNeed(M, "llvm.trap");
  for (Function &F : M) {
    for (CallInst *Call : instructionsOf<CallInst>(F)) {
      IRBuilder<> Builder(Call->getNextNode());
      if (Call->getIntrinsicID() == Intrinsic::trap) {
        callSupport(Builder, Builder.getVoidTy(), "__ferry_record_trap");
        Call->eraseFromParent();
      } else if (Trapping.contains(Call->getCalledFunction())) {
        Value *Failed = callSupport(Builder, Builder.getInt1Ty(), "__ferry_has_fault");
        SplitBlockAndInsertIfThen(Failed, Builder.GetInsertPoint(), /*Unreachable=*/true);
      }
    }
    Type *Result = F.getReturnType();
    for (UnreachableInst *End : instructionsOf<UnreachableInst>(F))
      ReplaceInstWithInst(
          End, ReturnInst::Create(M.getContext(),
                                  Result->isVoidTy() ? nullptr : Constant::getNullValue(Result)));
  }
}

} // namespace ferry
