#include "compiler/nvptx/FastForm.h"

#include "compiler/ir/Alignment.h"
#include "compiler/ir/Traits.h"
#include "compiler/ir/Variables.h"
#include "compiler/nvptx/Batches.h"
#include "compiler/plan/Assumptions.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char DoneAttribute[] = "ferry-forms-chosen";

void separate(Instruction &I, ArrayRef<Metadata *> Own, ArrayRef<Metadata *> Others) {
  for (auto [Kind, Scopes] :
       {std::pair(LLVMContext::MD_alias_scope, Own), std::pair(LLVMContext::MD_noalias, Others)})
    I.setMetadata(Kind,
                  MDNode::concatenate(I.getMetadata(Kind), MDNode::get(I.getContext(), Scopes)));
}

// Scopes, unlike the attribute noalias, leave barriers and calls in the way of every access.
void separateSharedMemory(Function &Kernel) {
  MDBuilder Builder(Kernel.getContext());
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  Metadata *Shared = Builder.createAnonymousAliasScope(Domain),
           *Given = Builder.createAnonymousAliasScope(Domain);
  for (Instruction &I : instructions(Kernel))
    if (const Value *Object = objectAccessedBy(I); isa_and_nonnull<Argument>(Object))
      separate(I, Given, Shared);
    else if (isa_and_nonnull<GlobalVariable>(Object) &&
             Object->getType()->getPointerAddressSpace() == SharedAddressSpace)
      separate(I, Shared, Given);
}

Value *inLaunchBlock(IRBuilderBase &Builder, size_t Offset) {
  return Builder.CreateConstInBoundsGEP1_64(
      Builder.getInt8Ty(), Builder.GetInsertBlock()->getParent()->getArg(0), Offset);
}

/// Copies maps each instruction to its twin in the fast form.
void copyCode(Function &Kernel, uint32_t Carried, ValueToValueMapTy &Copies) {
  BasicBlock &Entry = Kernel.getEntryBlock();
  for (AllocaInst *Local : localsOf(Kernel))
    if (Local->isStaticAlloca())
      Local->moveBeforePreserving(Entry, Entry.begin());
  BasicBlock *General = Entry.splitBasicBlock(startOfCode(Kernel), "general");
  IRBuilder<> Builder(Entry.getTerminator());
  for (Argument &Parameter : Kernel.args())
    if (Carried & bitOf(Parameter))
      Copies[&Parameter] =
          inLaunchBlock(Builder, offsetof(abi::LaunchBlock, Inline) +
                                     abi::CarriedSlot(Carried, Parameter.getArgNo()).Offset);

  SmallVector<BasicBlock *> Blocks(drop_begin(make_pointer_range(Kernel)));
  for (BasicBlock *&Block : Blocks) {
    BasicBlock *Original = std::exchange(Block, CloneBasicBlock(Block, Copies, ".fast", &Kernel));
    Copies[Original] = Block;
  }
  remapInstructionsInBlocks(Blocks, Copies);
  Value *Flag = Builder.CreateLoad(
      Builder.getInt8Ty(), inLaunchBlock(Builder, offsetof(abi::LaunchBlock, TakesFastForm)));
  Builder.CreateCondBr(Builder.CreateIsNotNull(Flag), cast<BasicBlock>(Copies[General]), General);
  Entry.back().eraseFromParent();
}

void separateParameters(const Assumptions &Plan, Function &Kernel, ValueToValueMapTy &Copies) {
  MDBuilder Builder(Kernel.getContext());
  MDNode *Domain = Builder.createAnonymousAliasScopeDomain();
  SmallVector<std::pair<uint32_t, Metadata *>> Scopes;
  for (const Argument &Parameter : Kernel.args())
    if (Plan.Apart & bitOf(Parameter))
      Scopes.emplace_back(bitOf(Parameter), Builder.createAnonymousAliasScope(Domain));
  for (const ParameterAccess &Each : Plan.Accesses) {
    const uint32_t Bit = bitOf(*Each.Parameter);
    SmallVector<Metadata *> Own, Others;
    for (auto [Other, Scope] : Scopes)
      if (Other == Bit || ((Other | Bit) & Plan.Written))
        (Other == Bit ? Own : Others).push_back(Scope);
    if (!Own.empty())
      separate(*cast<Instruction>(Copies[Each.Access]), Own, Others);
  }
}

/// ptxas knows nothing of scopes, and would start no load before an earlier store has its value.
void storeLate(const Assumptions &Plan, ValueToValueMapTy &Copies) {
  constexpr size_t MostWaiting = 8; // Each holds registers.
  DenseMap<const Value *, const Argument *> Parameters;
  SmallSetVector<BasicBlock *, 16> Blocks;
  for (const ParameterAccess &Each : Plan.Accesses)
    if (auto *Twin = cast<Instruction>(Copies[Each.Access]);
        !Twin->isAtomic() && !Twin->isVolatile())
      Parameters[Twin] = Each.Parameter, Blocks.insert(Twin->getParent());
  for (BasicBlock *Block : Blocks)
    for (SmallVector<Instruction *> Waiting; Instruction &I : *Block) {
      const Argument *Through = Parameters.lookup(&I);
      const auto IsApart = [&](const Instruction *Store) {
        return Through && Parameters.lookup(Store) != Through;
      };
      if (isa<LoadInst>(I) && all_of(Waiting, IsApart))
        for (Instruction *Before = &I; Instruction *Store : Waiting)
          Store->moveAfter(std::exchange(Before, Store));
      else if (isa<StoreInst>(I) && Through && is_contained(Waiting, &I))
        continue;
      else if (isa<StoreInst>(I) && Through && Waiting.size() < MostWaiting)
        Waiting.push_back(&I);
      else if (I.mayHaveSideEffects() || I.mayReadFromMemory() ||
               isa<CallBase>(I) > isa<IntrinsicInst>(I))
        Waiting.clear();
    }
}

void raiseAlignments(const Assumptions &Plan, ValueToValueMapTy &Copies) {
  for (const ParameterAccess &Each : Plan.Accesses)
    if (Plan.Aligned & bitOf(*Each.Parameter))
      raiseAlignment(Copies[Each.Access], Each.OffsetAlignment);
}

} // namespace

void addFastForm(Function &Kernel) {
  std::optional<abi::KernelTraits> Traits = publishedTraits(Kernel);
  if (!Traits || Kernel.hasFnAttribute(DoneAttribute))
    return;
  Kernel.addFnAttr(DoneAttribute);
  separateSharedMemory(Kernel);
  const Assumptions Plan = planAssumptions(Kernel, Traits->Shape);
  Traits->Apart = Plan.Apart;
  Traits->Written = Plan.Written;
  Traits->Aligned = Plan.Aligned;
  Traits->Carried = Plan.Carried;
  SmallVector<const BasicBlock *> Batches;
  for (const BasicBlock &Block : Kernel)
    if (holdsBatch(Block))
      Batches.push_back(&Block);
  Traits->Flags |= Batches.empty() ? 0U : abi::BatchesLoads;
  if (!Traits->hasFastForm() && Batches.empty())
    return;
  ValueToValueMapTy Copies;
  copyCode(Kernel, Plan.Carried, Copies);
  separateParameters(Plan, Kernel, Copies);
  raiseAlignments(Plan, Copies);
  if (Plan.Apart)
    storeLate(Plan, Copies);
  for (const BasicBlock *Block : Batches)
    loadFirst(*cast<BasicBlock>(Copies[Block]));
  publishTraits(Kernel, *Traits);
}

} // namespace ferry
