#include "compiler/lower/CopyPrivate.h"

#include "compiler/ir/Calls.h"
#include "compiler/lower/Reductions.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

enum CopyPrivateOperand { List = 3, Assign, RanSingle };

} // namespace

Error lowerCopyPrivate(Function &F, const Runtime &Library) {
  Module &M = *F.getParent();
  for (CallInst *Call : callsIn(F, "__kmpc_copyprivate")) {
    IRBuilder<> Builder(Call);
    SmallVector<uint32_t> Sizes;
    SmallVector<StoreInst *> Entries = listEntries(F, *Call->getArgOperand(List));
    AllocaInst *Shared = createLocal(F, ArrayType::get(Builder.getPtrTy(), Entries.size()));
    for (auto [Index, Entry] : enumerate(Entries)) {
      Sizes.push_back(sizeOfEntry(*Entry));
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
                 {Call->getArgOperand(List), Shared, SizeTable, Builder.getInt32(Sizes.size()),
                  Call->getArgOperand(Assign), Call->getArgOperand(RanSingle)});
    Call->eraseFromParent();
  }
  return Error::success();
}

} // namespace ferry
