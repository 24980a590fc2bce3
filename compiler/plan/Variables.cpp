#include "compiler/plan/Variables.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Variables.h"
#include "compiler/plan/PointerUses.h"
#include "compiler/plan/SharedMemory.h"

using namespace llvm;

namespace ferry {
namespace {

/// The type as which Local is stored to as a whole, if it is a scalar.
Type *scalarTypeOf(AllocaInst &Local) {
  for (User *U : Local.users())
    if (auto *Store = dyn_cast<StoreInst>(U); Store && Store->getPointerOperand() == &Local) {
      Type *Stored = Store->getValueOperand()->getType();
      if (Stored->isSingleValueType() &&
          Local.getModule()->getDataLayout().getTypeStoreSize(Stored) == sizeOf(Local))
        return Stored;
    }
  return nullptr;
}

Verdict canCaptureByValue(AllocaInst &Local, const CallInst &Start) {
  // The region may also get the address as a reference, which the team's code has computed.
  auto LeadsElsewhere = [&](const Instruction &I) {
    return I.getFunction() == Start.getFunction() && &I != &Start && !I.getType()->isPointerTy();
  };
  if (!scalarTypeOf(Local))
    return Verdict::no("it is no scalar");
  if (count(Start.args(), &Local) != 1 || findUses(Local).Escapes || findUses(Local).IsCompared)
    return Verdict::no("it has other names");
  if (!findUses(Local, LeadsElsewhere).onlyReads())
    return Verdict::no("the region may write to it");
  return Verdict::yes();
}

uint64_t roomFor(const AllocaInst *Local) {
  return Local->isStaticAlloca() ? sizeOf(*Local) : ArrayRoomBytes;
}

SmallVector<AllocaInst *> findReachable(Function &F, ArrayRef<CapturePlan> Captures) {
  SmallVector<AllocaInst *> Locals = localsOf(F);
  erase_if(Locals, [&](const AllocaInst *Local) {
    auto TakesItsValue = [&](const Instruction &I) {
      return any_of(Captures, [&](const CapturePlan &Each) {
        return Each.ByValue && &Each.Inner.call() == &I && I.getOperand(Each.Index) == Local;
      });
    };
    return !roomFor(Local) || findUses(*Local, TakesItsValue).staysWithThread();
  });
  stable_sort(Locals, [](AllocaInst *A, AllocaInst *B) { return roomFor(A) < roomFor(B); });
  return Locals;
}

} // namespace

VariablePlan planTeamVariables(Function &Kernel, uint64_t SharedBudget) {
  VariablePlan Plan;
  for (const Region &Inner : Region::in(Kernel))
    for (auto [Outside, Inside] : Inner.captures())
      if (auto *Local = dyn_cast<AllocaInst>(Outside))
        Plan.Captures.push_back({Inner, Inside->getArgNo(), canCaptureByValue(*Local, Inner.call()),
                                 scalarTypeOf(*Local)});
  uint64_t Used = 0;
  for (AllocaInst *Local : findReachable(Kernel, Plan.Captures)) {
    Used = alignTo(Used, sharedAlignmentOf(*Local)) + roomFor(Local);
    Plan.Locals.push_back({Local, roomFor(Local),
                           Used > SharedBudget || Local->getAlign() > StrictestSharedAlignment});
  }
  return Plan;
}

SmallVector<AllocaInst *> reachableLocals(Function &F) { return findReachable(F, {}); }

bool mayNeedHeap(ArrayRef<AllocaInst *> Locals) {
  uint64_t Bytes = 0;
  for (const AllocaInst *Local : Locals)
    Bytes += Local->getAlign() > abi::SharedStackAlignment
                 ? abi::SharedStackBytes
                 : alignTo(sizeOf(*Local), abi::SharedStackAlignment);
  return Bytes >= abi::SharedStackBytes;
}

} // namespace ferry
