#include "compiler/reader/flang/StackArrays.h"

#include "compiler/ir/Operations.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/flang/Records.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr uint64_t MostBytes = 4096;
/// The field of a descriptor that is 0 unless its variable is allocatable or a pointer.
constexpr unsigned AttributeField = 5;

/// Follows a block's address through the descriptors in a function's locals. Each step says whether
/// no other block can have come the same way, and the program cannot free or keep this one.
class Lifetime {
public:
  bool followAddress(Value &Address) {
    return all_of(Address.users(), [&](User *By) {
      if (auto *Call = dyn_cast<CallInst>(By); Call && calleeName(*Call) == "free")
        Frees.push_back(Call);
      if (auto *Store = dyn_cast<StoreInst>(By))
        return Store->getValueOperand() != &Address;
      return isa<InsertValueInst>(By) ? followDescriptor(*By)
                                      : !isa<PHINode, SelectInst, ReturnInst>(By);
    });
  }

  CallList Frees;

private:
  bool followDescriptor(Value &Descriptor) {
    return all_of(Descriptor.users(), [&](User *By) {
      if (auto *Store = dyn_cast<StoreInst>(By)) {
        const Value *Attribute =
            cast<StructType>(Descriptor.getType())->getNumElements() > AttributeField
                ? FindInsertedValue(&Descriptor, AttributeField)
                : nullptr;
        return Attribute && equals(Attribute, 0) &&
               followLocal(*Store->getPointerOperand(), *Store);
      }
      return isa<InsertValueInst>(By) && followDescriptor(*By);
    });
  }

  bool followLocal(Value &Local, const Instruction &Filling) {
    return isa<AllocaInst>(Local) && followStart(Local, Filling);
  }

  bool followStart(Value &Start, const Instruction &Filling) {
    return all_of(Start.users(), [&](User *By) {
      if (auto *Copy = dyn_cast<MemTransferInst>(By); Copy && By != &Filling)
        return Copy->getRawSource() == &Start && followLocal(*Copy->getRawDest(), *Copy);
      if (auto *Field = dyn_cast<GetElementPtrInst>(By))
        return !Field->hasAllZeroIndices() || followStart(*Field, Filling);
      if (isa<LoadInst>(By))
        return By->getType()->isPointerTy() && followAddress(*By);
      return By == &Filling || isa<CallInst>(By);
    });
  }
};

void moveToStack(CallInst &Allocation) {
  Value *Bytes = Allocation.getArgOperand(0);
  const auto *Known = dyn_cast<ConstantInt>(Bytes);
  Lifetime Block;
  if ((Known && Known->getZExtValue() > MostBytes) || !Block.followAddress(Allocation) ||
      Block.Frees.empty())
    return;
  IRBuilder<> Builder(&Allocation);
  // One of variable size goes back to the heap if it turns out to be large.
  Allocation.replaceAllUsesWith(
      Known ? createLocalBytes(*Allocation.getFunction(), Known->getZExtValue())
            : Builder.CreateAlloca(
                  Builder.getInt64Ty(),
                  Builder.CreateLShr(Builder.CreateAdd(Bytes, Builder.getInt64(7)), 3)));
  Allocation.eraseFromParent();
  for (CallInst *Free : Block.Frees)
    Free->eraseFromParent();
}

} // namespace

void moveArraysToStack(Module &Device) {
  for (Function &F : Device)
    for (const CallInst *Fork : callsIn(F, isFork))
      if (Function &Body = bodyOf(*Fork); callsIn(Body, isFork).empty())
        for (CallInst *Call :
             callsIn(Body, [](const CallBase &Each) { return calleeName(Each) == "malloc"; }))
          moveToStack(*Call);
}

} // namespace ferry::flang
