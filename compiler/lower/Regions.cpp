#include "compiler/lower/Regions.h"

#include "compiler/ir/Variables.h"
#include "compiler/lower/Unforked.h"

using namespace llvm;

namespace ferry {
namespace {

PackedRegion pack(IRBuilderBase &Builder, const Region &Inner) {
  return packRegion(Builder, Inner.body(), SmallVector<Value *>(Inner.call().args()));
}

} // namespace

PackedRegion packRegion(IRBuilderBase &Builder, Function &Outlined, ArrayRef<Value *> Arguments) {
  auto *Record = StructType::get(Builder.getContext(), Outlined.getFunctionType()->params());
  AllocaInst *Packed = createLocal(*Builder.GetInsertBlock()->getParent(), Record);
  Function *Body = createHelper(Outlined, Builder.getPtrTy(), Outlined.getName() + "_packed");
  IRBuilder<> Inside(&Body->getEntryBlock());
  SmallVector<Value *> Unpacked;
  for (auto [I, Argument] : enumerate(Arguments)) {
    Builder.CreateStore(Argument, Builder.CreateStructGEP(Record, Packed, I));
    Unpacked.push_back(
        Inside.CreateLoad(Argument->getType(), Inside.CreateStructGEP(Record, Body->getArg(0), I)));
  }
  Inside.CreateCall(&Outlined, Unpacked);
  Inside.CreateRetVoid();
  return {Body, Packed};
}

void lowerLockstepRegion(const Region &Inner, bool Join, const Runtime &Library) {
  IRBuilder<> Builder(&Inner.call());
  auto [Body, Arguments] = pack(Builder, Inner);
  Library.call(Builder, "__ferry_parallel_lockstep",
               {Inner.condition(), Inner.threads(), Body, Arguments, Builder.getInt1(Join)});
  Inner.call().eraseFromParent();
}

void lowerOtherRegions(Module &M, const Runtime &Library) {
  for (Function &F : M)
    for (const Region &Inner : Region::in(F)) {
      IRBuilder<> Builder(&Inner.call());
      auto [Body, Arguments] = pack(Builder, Inner);
      if (isUnforked(F))
        Library.call(Builder, "__ferry_parallel_nested", {Body, Arguments});
      else
        Library.call(Builder, "__ferry_parallel_orphaned",
                     {Inner.condition(), Inner.threads(), Body, Arguments,
                      Builder.getInt32(Inner.call().arg_size())});
      Inner.call().eraseFromParent();
    }
}

} // namespace ferry
