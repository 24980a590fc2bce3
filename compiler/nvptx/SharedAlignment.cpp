#include "compiler/nvptx/SharedAlignment.h"

#include "compiler/ir/Variables.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ferry {
namespace {

#if LLVM_VERSION_MAJOR < 20
using ScaledIndices = MapVector<Value *, APInt>;
#else
using ScaledIndices = SmallMapVector<Value *, APInt, 4>;
#endif

/// One byte, unless Address lies in a shared variable.
Align alignmentOf(const Value *Address, const DataLayout &Layout) {
  const auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(Address));
  if (!Variable || Variable->getAddressSpace() != SharedAddressSpace)
    return {};
  unsigned Zeros = Log2(Variable->getAlign().valueOrOne());
  while ((Address = Address->stripPointerCasts()) != Variable) {
    const auto *Step = dyn_cast<GEPOperator>(Address);
    APInt Offset(Layout.getIndexTypeSizeInBits(Address->getType()), 0);
    ScaledIndices Indices;
    if (!Step || !Step->collectOffset(Layout, Offset.getBitWidth(), Indices, Offset))
      return {};
    Zeros = std::min(Zeros, Offset.countr_zero());
    for (const auto &[Index, Scale] : Indices)
      Zeros = std::min(Zeros, Scale.countr_zero() +
                                  computeKnownBits(Index, Layout).countMinTrailingZeros());
    Address = Step->getPointerOperand();
  }
  return Align(uint64_t{1} << Zeros);
}

template <typename Access> void raiseAlignment(Instruction &I) {
  if (auto *Found = dyn_cast<Access>(&I))
    Found->setAlignment(
        std::max(Found->getAlign(), alignmentOf(Found->getPointerOperand(), I.getDataLayout())));
}

} // namespace

void alignSharedAccesses(Function &Kernel) {
  for (Instruction &I : instructions(Kernel)) {
    raiseAlignment<LoadInst>(I);
    raiseAlignment<StoreInst>(I);
  }
}

} // namespace ferry
