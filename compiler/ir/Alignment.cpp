#include "compiler/ir/Alignment.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ferry {

AlignedOffset splitAddress(const Value *Address, Align Most, const DataLayout &Layout) {
  uint64_t Bits = Most.value();
  for (; const auto *Step = dyn_cast<GEPOperator>(Address); Address = Step->getPointerOperand())
    for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step); ++Index)
      if (StructType *Record = Index.getStructTypeOrNull())
        Bits |= Layout.getStructLayout(Record)->getElementOffset(
            cast<ConstantInt>(Index.getOperand())->getZExtValue());
      else
        Bits |= uint64_t{Index.getSequentialElementStride(Layout)} << std::min(
                    computeKnownBits(Index.getOperand(), Layout).countMinTrailingZeros(), 8U);
  return {Address, Align(MinAlign(Bits, 0))};
}

void raiseAlignment(Value *Access, Align Least) {
  if (auto *Load = dyn_cast_or_null<LoadInst>(Access))
    Load->setAlignment(std::max(Load->getAlign(), Least));
  else if (auto *Store = dyn_cast_or_null<StoreInst>(Access))
    Store->setAlignment(std::max(Store->getAlign(), Least));
}

} // namespace ferry
