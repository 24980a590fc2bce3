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
    SmallVector<uint64_t> Layout;
    Align Strictest(alignof(void *));
    uint64_t Bytes = 0;
    for (const ListItem &Item : Copy.items()) {
      if (!Item.Bytes)
        return createStringError("in " + demangle(F.getName()) +
                                 ", copyprivate names a variable whose size is not constant, which "
                                 "a GPU cannot broadcast; share it instead");
      Bytes = alignTo(Bytes, std::max(Item.Alignment, Align(alignof(void *))));
      Layout.append({Bytes, Item.Bytes, Item.mayPointIntoItself()});
      Bytes += Item.Bytes;
      Strictest = std::max(Strictest, Item.Alignment);
    }
    Constant *Numbers = ConstantDataArray::get(M.getContext(), Layout);
    auto *Table = new GlobalVariable(M, Numbers->getType(), true, GlobalValue::PrivateLinkage,
                                     Numbers, "ferry_copyprivate_layout");
    constexpr uint64_t MostInSharedMemory = 1024;
    const bool IsLarge = Bytes > MostInSharedMemory;
    Value *Room = IsLarge ? static_cast<Value *>(Library.call(
                                Builder, "__ferry_allocate_for_region",
                                {Builder.getInt64(Bytes), Builder.getInt64(Strictest.value())}))
                          : createShared(M, ArrayType::get(Builder.getInt8Ty(), Bytes), Strictest,
                                         "ferry_copyprivate");
    const size_t Count = Copy.items().size();
    Library.call(Builder, "__ferry_copy_private",
                 {Copy.list(), createLocal(F, ArrayType::get(Builder.getPtrTy(), Count)), Room,
                  Table, Builder.getInt32(Count), Copy.assign(), Copy.ranSingle()});
    if (IsLarge)
      Library.call(Builder, "__ferry_free_for_region", Room);
    Copy.call().eraseFromParent();
  }
  return Error::success();
}

} // namespace ferry
