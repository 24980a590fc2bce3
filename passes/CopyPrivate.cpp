#include "passes/CopyPrivate.h"

#include "passes/Calls.h"
#include "passes/Reductions.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

enum CopyPrivateOperand { List = 3, Assign, RanSingle };

/// 0 if unknown.
uint64_t sizeOfVariable(const Value &Address, const DataLayout &Layout) {
  if (const auto *Call = dyn_cast<CallInst>(&Address);
      Call && calleeName(*Call) == "__kmpc_alloc_shared") {
    const auto *Bytes = dyn_cast<ConstantInt>(Call->getArgOperand(0));
    return Bytes ? Bytes->getZExtValue() : 0;
  }
  bool MayBeNull = false, MayBeFreed = false;
  return Address.getPointerDereferenceableBytes(Layout, MayBeNull, MayBeFreed);
}

} // namespace

Error lowerCopyPrivate(Function &F, const Runtime &Library) {
  Module &M = *F.getParent();
  for (CallInst *Call : callsIn(F, "__kmpc_copyprivate")) {
    IRBuilder<> Builder(Call);
    SmallVector<uint32_t> Sizes;
    SmallVector<StoreInst *> Entries = listEntries(F, *Call->getArgOperand(List));
    AllocaInst *Shared = createLocal(F, ArrayType::get(Builder.getPtrTy(), Entries.size()));
    for (auto [Index, Entry] : enumerate(Entries)) {
      Sizes.push_back(
          sizeOfVariable(*Entry->getValueOperand()->stripPointerCasts(), M.getDataLayout()));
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
