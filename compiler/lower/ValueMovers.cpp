#include "compiler/lower/ValueMovers.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/Reductions.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

Value *loadEntry(IRBuilderBase &Builder, Value *List, unsigned Index) {
  return Builder.CreateLoad(Builder.getPtrTy(),
                            Builder.CreateConstGEP1_32(Builder.getPtrTy(), List, Index));
}

/// void(list, distance, combine)
Function *buildShuffle(Function &Clangs, Function &Combiner, ArrayRef<uint64_t> Sizes,
                       const Runtime &Library) {
  IRBuilder<> Builder(Clangs.getContext());
  Function *F = createHelper(
      Clangs, {Builder.getPtrTy(), Builder.getInt32Ty(), Builder.getInt1Ty()}, "ferry_shuffle");
  Builder.SetInsertPoint(&F->getEntryBlock());
  AllocaInst *Fetched = createLocal(*F, ArrayType::get(Builder.getPtrTy(), Sizes.size()));
  for (auto [Index, Bytes] : enumerate(Sizes)) {
    AllocaInst *Copy = createLocalBytes(*F, Bytes);
    Builder.CreateStore(Copy, Builder.CreateConstGEP1_32(Builder.getPtrTy(), Fetched, Index));
    Library.call(
        Builder, "__ferry_shuffle_bytes",
        {Copy, loadEntry(Builder, F->getArg(0), Index), Builder.getInt32(Bytes), F->getArg(1)});
  }

  BasicBlock *Combine = BasicBlock::Create(F->getContext(), "combine", F);
  BasicBlock *Done = BasicBlock::Create(F->getContext(), "done", F);
  Builder.CreateCondBr(F->getArg(2), Combine, Done);
  Builder.SetInsertPoint(Combine);
  Builder.CreateCall(&Combiner, {F->getArg(0), Fetched});
  Builder.CreateBr(Done);
  Builder.SetInsertPoint(Done);
  Builder.CreateRetVoid();
  return F;
}

/// void(list, warps)
Function *buildWarpCopy(Function &Clangs, ArrayRef<uint64_t> Sizes, const Runtime &Library) {
  Function *F = createHelper(Clangs, Clangs.getFunctionType()->params(), "ferry_gather_warps");
  IRBuilder<> Builder(&F->getEntryBlock());
  for (auto [Index, Bytes] : enumerate(Sizes))
    Library.call(Builder, "__ferry_gather_warps",
                 {loadEntry(Builder, F->getArg(0), Index), Builder.getInt32(Bytes), F->getArg(1)});
  Builder.CreateRetVoid();
  return F;
}

} // namespace

Error replaceValueMovers(Function &F, const Runtime &Library) {
  for (const Reduction &Reduce : Reduction::in(F)) {
    const SmallVector<ListItem> Items = Reduce.items();
    auto Sizes = map_to_vector(Items, [](const ListItem &Item) { return Item.Bytes; });
    Function *Combiner = Reduce.combiner();
    if (is_contained(Sizes, 0) || !Combiner)
      return createStringError("in " + demangle(F.getName()) +
                               ", a reduction's variable has no constant size, which a GPU needs");
    // A team's copies are often bytes, whose words would otherwise move one byte at a time.
    for (const ListItem &Item : Items)
      if (auto *Local = dyn_cast<AllocaInst>(Item.Variable))
        Local->setAlignment(std::max(Local->getAlign(), Align(4)));
    Reduce.shuffle() = buildShuffle(*cast<Function>(Reduce.shuffle()), *Combiner, Sizes, Library);
    Reduce.warpCopy() = buildWarpCopy(*cast<Function>(Reduce.warpCopy()), Sizes, Library);
  }
  return Error::success();
}

} // namespace ferry
