#include "compiler/lower/Once.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/LaunchBounds.h"
#include "compiler/ir/Traits.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char TwinAttribute[] = "ferry-wants-twin", Question[] = "__ferry_runs_once";

void answer(Function &F, bool RunsOnce) {
  for (CallInst *Call : callsIn(F, Question)) {
    Call->replaceAllUsesWith(ConstantInt::get(Call->getType(), RunsOnce));
    Call->eraseFromParent();
  }
}

/// LLVM inlines a function of any size into its only caller, and would not into two.
void keepInlining(Function &Kernel) {
  for (CallInst *Call : callsIn(Kernel, [](const CallBase &Each) {
         const Function *Callee = Each.getCalledFunction();
         return Callee && !Callee->isIntrinsic() && Callee->hasOneUse() && !Each.isNoInline();
       }))
    Call->addFnAttr(Attribute::AlwaysInline);
}

void makeTwin(Function &Kernel, abi::KernelTraits Traits) {
  Kernel.removeFnAttr(TwinAttribute);
  keepInlining(Kernel);
  ValueToValueMapTy Copies;
  Function &Twin = *CloneFunction(&Kernel, Copies);
  Twin.setName(Kernel.getName() + abi::OnceSuffix);
  Twin.setComdat(nullptr);
  copyKernelProperties(Kernel, Twin);
  publishTraits(Twin, Traits);
  answer(Twin, true);
}

} // namespace

void askForTwin(Function &Kernel) { Kernel.addFnAttr(TwinAttribute); }

void makeTwins(Module &M) {
  for (Function &F : M) {
    if (const auto Traits = F.hasFnAttribute(TwinAttribute) ? publishedTraits(F) : std::nullopt)
      makeTwin(F, *Traits);
    answer(F, false);
  }
  if (Function *Asked = M.getFunction(Question))
    Asked->eraseFromParent();
}

} // namespace ferry
