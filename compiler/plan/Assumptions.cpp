#include "compiler/plan/Assumptions.h"

#include "compiler/ir/Alignment.h"
#include "compiler/plan/Effects.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ferry {
namespace {

/// A second copy of more would cost too much time to compile.
constexpr unsigned MostInstructions = 2500;
constexpr uint64_t MostCarriedBytes = abi::InlineParcelBytes - abi::SharedInlineBytes;

const Value *addressOf(const Instruction &I) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ? I.getOperand(0)
                                                  : getLoadStorePointerOperand(&I);
}

Align offsetAlignment(const Value *Address, const DataLayout &Layout) {
  const auto [Base, Alignment] = splitAddress(Address, Align(abi::FastAlignment), Layout);
  return isa<Argument>(Base) ? Alignment : Align();
}

bool isOnlyLoaded(const Value &Pointer) {
  return all_of(Pointer.users(), [](const User *U) {
    return isa<LoadInst>(U) ? cast<LoadInst>(U)->isSimple()
                            : isa<GetElementPtrInst>(U) && isOnlyLoaded(*U);
  });
}

/// A reference says how large its object is.
uint32_t findCarried(const Function &Kernel) {
  uint32_t Carried = 0;
  uint64_t Largest = 0;
  for (const Argument &Each : Kernel.args()) {
    const uint64_t Bytes = Each.getType()->isPointerTy() ? Each.getDereferenceableBytes() : 0;
    if (bitOf(Each) && Bytes && Bytes <= MostCarriedBytes && !Each.use_empty() &&
        isOnlyLoaded(Each) && Each.getParamAlign().valueOrOne() <= abi::FastAlignment &&
        std::max(Largest, Bytes) <= abi::CarriedSlot(Carried | bitOf(Each), 0).Bytes) {
      Carried |= bitOf(Each);
      Largest = std::max(Largest, Bytes);
    }
  }
  return Carried;
}

/// Whether a load follows a write through another parameter, before the thread's next iteration.
bool hasLoadAfterWrite(Function &Kernel, ArrayRef<ParameterAccess> Accesses,
                       abi::KernelShape Shape) {
  const DominatorTree Tree(Kernel);
  const LoopInfo Loops(Tree);
  DenseMap<const Instruction *, uint32_t> Bits;
  for (const ParameterAccess &Each : Accesses)
    Bits[Each.Access] = bitOf(*Each.Parameter);
  DenseMap<const BasicBlock *, uint32_t> WrittenBefore;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const BasicBlock &Block : Kernel) {
      uint32_t Written = WrittenBefore.lookup(&Block);
      for (const Instruction &I : Block)
        if (!isa<LoadInst>(I))
          Written |= Bits.lookup(&I);
        else if (Bits.lookup(&I) && !I.hasMetadata(BatchedAccess) && (Written & ~Bits.lookup(&I)))
          return true;
      for (const BasicBlock *Next : successors(&Block))
        if (Shape != abi::KernelShape::ThreadLoop || !Loops.isLoopHeader(Next) ||
            Loops.getLoopDepth(Next) > 1) {
          Changed |= (Written & ~WrittenBefore[Next]) != 0;
          WrittenBefore[Next] |= Written;
        }
    }
  return false;
}

/// Whether the access could become the first of a wider one, whose other parts are less aligned.
bool mayWiden(const ParameterAccess &First, ArrayRef<ParameterAccess> All) {
  return isa<LoadInst, StoreInst>(First.Access) &&
         First.OffsetAlignment > getLoadStoreAlignment(First.Access) &&
         any_of(All, [&](const ParameterAccess &Next) {
           return Next.Parameter == First.Parameter &&
                  Next.OffsetAlignment < First.OffsetAlignment &&
                  Next.Access->getParent() == First.Access->getParent() &&
                  Next.Access->getOpcode() == First.Access->getOpcode();
         });
}

} // namespace

uint32_t bitOf(const Argument &Parameter) {
  return Parameter.getArgNo() > 0 && Parameter.getArgNo() < 32 ? 1U << Parameter.getArgNo() : 0;
}

const Value *objectAccessedBy(const Instruction &I) {
  const Value *Address = addressOf(I);
  const SmallVector<const Value *, 2> Objects =
      Address ? objectsAt(Address) : SmallVector<const Value *, 2>();
  return Objects.size() == 1 ? Objects.front() : nullptr;
}

Assumptions planAssumptions(Function &Kernel, abi::KernelShape Shape) {
  Assumptions Plan;
  if (Kernel.getInstructionCount() > MostInstructions ||
      any_of(Kernel, std::mem_fn(&BasicBlock::hasAddressTaken)))
    return Plan;
  const DataLayout &Layout = Kernel.getParent()->getDataLayout();
  Plan.Carried = findCarried(Kernel);
  uint32_t Used = 0, Written = 0;
  for (Instruction &I : instructions(Kernel))
    if (const auto *Parameter = dyn_cast_or_null<Argument>(objectAccessedBy(I));
        Parameter && (bitOf(*Parameter) & ~Plan.Carried)) {
      Plan.Accesses.push_back({&I, Parameter, offsetAlignment(addressOf(I), Layout)});
      Used |= bitOf(*Parameter);
      Written |= isa<LoadInst>(I) ? 0 : bitOf(*Parameter);
    }
  if (hasLoadAfterWrite(Kernel, Plan.Accesses, Shape))
    Plan.Apart = Used, Plan.Written = Written;
  for (const ParameterAccess &Each : Plan.Accesses)
    if (!(Plan.Aligned & bitOf(*Each.Parameter)) && mayWiden(Each, Plan.Accesses))
      Plan.Aligned |= bitOf(*Each.Parameter);
  return Plan;
}

} // namespace ferry
