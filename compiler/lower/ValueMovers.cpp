#include "compiler/lower/ValueMovers.h"

#include "compiler/ir/Variables.h"
#include "compiler/plan/Reductions.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

Value *loadEntry(IRBuilderBase &Builder, Value *List, unsigned Index) {
  return Builder.CreateLoad(Builder.getPtrTy(),
                            Builder.CreateConstGEP1_32(Builder.getPtrTy(), List, Index));
}

/// void(list, distance, combine)
Function *buildShuffle(Function &Clangs, Function &Combiner, ArrayRef<ListItem> Items,
                       const Runtime &Library) {
  IRBuilder<> Builder(Clangs.getContext());
  Function *F = createHelper(
      Clangs, {Builder.getPtrTy(), Builder.getInt32Ty(), Builder.getInt1Ty()}, "ferry_shuffle");
  Builder.SetInsertPoint(&F->getEntryBlock());
  AllocaInst *Fetched = createLocal(*F, ArrayType::get(Builder.getPtrTy(), Items.size()));
  for (auto [Index, Item] : enumerate(Items)) {
    AllocaInst *Copy = createLocalBytes(*F, Item.Bytes);
    Copy->setAlignment(std::max(Copy->getAlign(), Item.Alignment));
    Builder.CreateStore(Copy, Builder.CreateConstGEP1_32(Builder.getPtrTy(), Fetched, Index));
    Library.call(Builder, "__ferry_shuffle_bytes",
                 {Copy, loadEntry(Builder, F->getArg(0), Index), Builder.getInt32(Item.Bytes),
                  F->getArg(1)});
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
Function *buildWarpCopy(Function &Clangs, ArrayRef<ListItem> Items, const Runtime &Library) {
  Function *F = createHelper(Clangs, Clangs.getFunctionType()->params(), "ferry_gather_warps");
  IRBuilder<> Builder(&F->getEntryBlock());
  for (auto [Index, Item] : enumerate(Items))
    Library.call(
        Builder, "__ferry_gather_warps",
        {loadEntry(Builder, F->getArg(0), Index), Builder.getInt32(Item.Bytes), F->getArg(1)});
  Builder.CreateRetVoid();
  return F;
}

enum class SlotStep : uint8_t { Store, Load, Combine };

/// void(slots, index, list)
Function *buildSlotFunction(const Reduction &Reduce, Function &Combiner, SlotStep Step) {
  auto &Clangs = *cast<Function>(Reduce.combineSlot());
  Function *F = createHelper(Clangs, Clangs.getFunctionType()->params(), "ferry_slot");
  IRBuilder<> Builder(&F->getEntryBlock());
  const SmallVector<uint64_t> Offsets = slotLayout(Reduce);
  Value *Slot = Builder.CreateInBoundsGEP(ArrayType::get(Builder.getInt8Ty(), Offsets.back()),
                                          F->getArg(0), F->getArg(1));
  AllocaInst *Stored = createLocal(*F, ArrayType::get(Builder.getPtrTy(), Offsets.size()));
  for (auto [Index, Item] : enumerate(Reduce.items())) {
    Value *To = Builder.CreateConstInBoundsGEP1_64(Builder.getInt8Ty(), Slot, Offsets[Index]);
    Builder.CreateStore(To, Builder.CreateConstGEP1_32(Builder.getPtrTy(), Stored, Index));
    Value *From = loadEntry(Builder, F->getArg(2), Index);
    if (Step == SlotStep::Load)
      std::swap(To, From);
    if (Step != SlotStep::Combine)
      Builder.CreateMemCpy(To, Item.Alignment, From, Item.Alignment, Item.Bytes);
  }
  if (Step == SlotStep::Combine)
    Builder.CreateCall(&Combiner, {F->getArg(2), Stored});
  Builder.CreateRetVoid();
  return F;
}

} // namespace

Error replaceValueMovers(Function &F, const Runtime &Library) {
  for (const Reduction &Reduce : Reduction::in(F)) {
    Function *Combiner = Reduce.combiner();
    if (!Combiner || !Reduce.test())
      return createStringError("in " + demangle(F.getName()) +
                               ", a reduction has a form that Ferry does not know; "
                               "compile with a release of Clang that Ferry was built for");
    if (!canMoveValues(Reduce))
      continue;
    // Words would otherwise move one byte at a time.
    for (const ListItem &Item : Reduce.items())
      if (auto *Local = dyn_cast<AllocaInst>(Item.Variable))
        Local->setAlignment(std::max(Local->getAlign(), Align(4)));
    Reduce.shuffle() =
        buildShuffle(*cast<Function>(Reduce.shuffle()), *Combiner, Reduce.items(), Library);
    Reduce.warpCopy() = buildWarpCopy(*cast<Function>(Reduce.warpCopy()), Reduce.items(), Library);
    if (Reduce.isOverLeague()) {
      Reduce.storeSlot() = buildSlotFunction(Reduce, *Combiner, SlotStep::Store);
      Reduce.loadSlot() = buildSlotFunction(Reduce, *Combiner, SlotStep::Load);
      Reduce.combineSlot() = buildSlotFunction(Reduce, *Combiner, SlotStep::Combine);
    }
  }
  return Error::success();
}

} // namespace ferry
