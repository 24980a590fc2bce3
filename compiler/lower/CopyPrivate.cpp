#include "compiler/lower/CopyPrivate.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/Reductions.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {

Error lowerCopyPrivate(Function &F, const Runtime &Library) {
  Module &M = *F.getParent();
  for (const CopyPrivate &Copy : CopyPrivate::in(F)) {
    IRBuilder<> Builder(&Copy.call());
    SmallVector<uint32_t> Sizes;
    const SmallVector<ListItem> Items = Copy.items();
    AllocaInst *Shared = createLocal(F, ArrayType::get(Builder.getPtrTy(), Items.size()));
    for (auto [Index, Item] : enumerate(Items)) {
      Sizes.push_back(Item.Bytes);
      if (!Sizes.back())
        return createStringError("in " + demangle(F.getName()) +
                                 ", copyprivate names a variable whose size is not constant, which "
                                 "a GPU cannot broadcast; share it instead");
      Builder.CreateStore(createShared(M, ArrayType::get(Builder.getInt8Ty(), Sizes.back()),
                                       Align(16), "ferry_copyprivate"),
                          Builder.CreateConstGEP1_32(Builder.getPtrTy(), Shared, Index));
    }
    Constant *SizeList = ConstantDataArray::get(M.getContext(), Sizes);
    auto *SizeTable = new GlobalVariable(M, SizeList->getType(), true, GlobalValue::PrivateLinkage,
                                         SizeList, "ferry_copyprivate_sizes");
    Library.call(Builder, "__ferry_copy_private",
                 {Copy.list(), Shared, SizeTable, Builder.getInt32(Sizes.size()), Copy.assign(),
                  Copy.ranSingle()});
    Copy.call().eraseFromParent();
  }
  return Error::success();
}

} // namespace ferry
