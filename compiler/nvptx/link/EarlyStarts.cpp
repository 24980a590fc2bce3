#include "compiler/nvptx/link/EarlyStarts.h"

#include "compiler/driver/LinkProtocol.h"
#include "compiler/ir/Calls.h"
#include "compiler/ir/Traits.h"
#include "compiler/nvptx/BackEnd.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry::link {
namespace {

/// Whether I may become a load that is taken to see memory which nothing writes.
bool ignoresOrder(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.hasMetadata(LLVMContext::MD_invariant_load);
  if (const auto *Statement = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return StringRef(Statement->getAsmString()).contains(".nc");
  return calleeName(*Call).starts_with("llvm.nvvm.ldg") ||
         calleeName(*Call).starts_with("llvm.nvvm.ldu");
}

} // namespace

void allowEarlyStarts(Module &M, StringRef Architecture) {
  if (Architecture.rtrim("af").compare_numeric("sm_90") < 0 ||
      StringRef(ptx::ptxFeature(M)).compare_numeric("+ptx78") < 0 ||
      any_of(M, [](const Function &F) {
        return F.hasFnAttribute(LoadCacheAttribute) || any_of(instructions(F), ignoresOrder);
      }))
    return;
  for (Function &F : M) {
    auto Traits = F.isDeclaration() ? std::nullopt : publishedTraits(F);
    if (!Traits || Traits->Shape == abi::KernelShape::Bare)
      continue;
    IRBuilder<> Builder(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Builder.CreateCall(InlineAsm::get(FunctionType::get(Builder.getVoidTy(), false),
                                      "griddepcontrol.wait;", "~{memory}",
                                      /*hasSideEffects=*/true));
    Traits->Flags |= abi::AwaitsPredecessor;
    publishTraits(F, *Traits);
  }
}

} // namespace ferry::link
