#include "compiler/nvptx/SharedAlignment.h"

#include "compiler/ir/Alignment.h"
#include "compiler/ir/Variables.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ferry {
namespace {

/// One byte, unless Address lies in a shared variable.
Align alignmentOf(const Value *Address, const DataLayout &Layout) {
  const auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(Address));
  if (!Variable || Variable->getAddressSpace() != SharedAddressSpace)
    return {};
  const auto [Cast, After] = splitAddress(Address, Variable->getAlign().valueOrOne(), Layout);
  const auto [Base, Whole] = splitAddress(Cast->stripPointerCasts(), After, Layout);
  return Base == Variable ? Whole : Align();
}

} // namespace

void alignSharedAccesses(Function &Kernel) {
  for (Instruction &I : instructions(Kernel))
    if (const Value *Address = getLoadStorePointerOperand(&I))
      raiseAlignment(&I, alignmentOf(Address, Kernel.getDataLayout()));
}

} // namespace ferry
