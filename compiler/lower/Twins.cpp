#include "compiler/lower/Twins.h"

#include "abi/KernelName.h"
#include "compiler/ir/Calls.h"
#include "compiler/ir/LaunchBounds.h"
#include "compiler/ir/Traits.h"
#include "compiler/plan/KernelPlan.h"
#include "compiler/reader/Kernels.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Twin;

constexpr char WantsAttribute[] = "ferry-wants-twins", Question[] = "__ferry_twin";

void answer(Function &F, StringRef Callee, uint32_t Value) {
  for (CallInst *Call : callsIn(F, Callee)) {
    Call->replaceAllUsesWith(ConstantInt::get(Call->getType(), Value));
    Call->eraseFromParent();
  }
}

StringRef suffixOf(Twin Kind) { return abi::TwinSuffixes[static_cast<size_t>(Kind)]; }
bool needsLatePass(Twin Kind) { return Kind == Twin::Lanes || Kind == Twin::Packed; }

/// LLVM inlines a function of any size into its only caller, and would not into two.
void keepInlining(Function &Kernel) {
  for (CallInst *Call : callsIn(Kernel, [](const CallBase &Each) {
         const Function *Callee = Each.getCalledFunction();
         return Callee && !Callee->isIntrinsic() && Callee->hasOneUse() && !Each.isNoInline();
       }))
    Call->addFnAttr(Attribute::AlwaysInline);
}

abi::KernelTraits traitsFor(Twin Kind, abi::KernelTraits Traits) {
  Traits.Kind = Kind;
  if (Kind == Twin::Packed)
    Traits.MaxThreads = abi::WarpThreads;
  // With a limit, that is the size which a launch asks for.
  else if ((Kind == Twin::Rows || Kind == Twin::Full) && Traits.MaxThreads == UnboundedThreads)
    Traits.MaxThreads = Traits.DefaultThreads;
  return Traits;
}

void fixTeamSize(Function &Copy, const abi::KernelTraits &Traits) {
  answer(Copy, "llvm.nvvm.read.ptx.sreg.ntid.x", Traits.MaxThreads);
  for (CallInst *Call : callsIn(Copy, "llvm.nvvm.read.ptx.sreg.tid.x"))
    Call->setMetadata(LLVMContext::MD_range,
                      MDBuilder(Copy.getContext()).createRange({32, 0}, {32, Traits.MaxThreads}));
  clearLaunchBounds(Copy);
  limitThreads(Copy, Traits.MaxThreads * (Traits.Kind == Twin::Packed ? abi::PackedTeams : 1));
}

void makeTwin(Function &Kernel, const abi::KernelTraits &Traits) {
  ValueToValueMapTy Copies;
  Function &Copy = *CloneFunction(&Kernel, Copies);
  Copy.setName(Kernel.getName() + suffixOf(Traits.Kind));
  Copy.setComdat(nullptr);
  copyKernelProperties(Kernel, Copy);
  answer(Copy, Question, static_cast<uint32_t>(Traits.Kind));
  if (is_contained({Twin::Packed, Twin::Rows, Twin::Full}, Traits.Kind))
    fixTeamSize(Copy, Traits);
  if (!needsLatePass(Traits.Kind))
    publishTraits(Copy, Traits);
}

} // namespace

void askForTwin(Function &Kernel, Twin Kind) {
  Kernel.addFnAttr(WantsAttribute,
                   std::to_string(Kernel.getFnAttributeAsParsedInteger(WantsAttribute) |
                                  1U << static_cast<uint32_t>(Kind)));
}

Value *isInTwin(IRBuilderBase &Builder) {
  Module &M = *Builder.GetInsertBlock()->getModule();
  return Builder.CreateIsNotNull(
      Builder.CreateCall(M.getOrInsertFunction(Question, Builder.getInt32Ty())));
}

void makeTwins(Module &M) {
  for (Function &F : M) {
    const uint64_t Wanted = F.getFnAttributeAsParsedInteger(WantsAttribute);
    if (const auto Traits = Wanted ? publishedTraits(F) : std::nullopt) {
      F.removeFnAttr(WantsAttribute);
      keepInlining(F);
      for (uint32_t Kind = 0; Wanted >> Kind; ++Kind)
        if (Wanted >> Kind & 1)
          makeTwin(F, traitsFor(static_cast<Twin>(Kind), *Traits));
    }
    answer(F, Question, static_cast<uint32_t>(Twin::None));
  }
  if (Function *Asked = M.getFunction(Question))
    Asked->eraseFromParent();
}

std::optional<abi::KernelTraits> pendingTraits(const Function &F, Twin Kind) {
  const Function *Original = isKernel(F) && F.getName().ends_with(suffixOf(Kind))
                                 ? F.getParent()->getFunction(abi::originalKernel(F.getName()))
                                 : nullptr;
  const auto Traits = Original && !publishedTraits(F) ? publishedTraits(*Original) : std::nullopt;
  return Traits ? std::optional(traitsFor(Kind, *Traits)) : std::nullopt;
}

void dropUnfinishedTwins(Module &M) {
  for (Function &F : make_early_inc_range(M))
    if (pendingTraits(F, Twin::Lanes) || pendingTraits(F, Twin::Packed))
      F.eraseFromParent();
}

} // namespace ferry
