#include "compiler/plan/SharedMemory.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace ferry {
namespace {

bool isNamedIn(const Value &Address, const SmallPtrSetImpl<const Function *> &Functions) {
  return any_of(Address.users(), [&](const User *U) {
    const auto *I = dyn_cast<Instruction>(U);
    return I ? Functions.contains(I->getFunction())
             : isa<ConstantExpr>(U) && isNamedIn(*U, Functions);
  });
}

SmallVector<const GlobalVariable *> sharedVariablesOf(Function &Kernel) {
  SmallPtrSet<const Function *, 16> Reached{&Kernel};
  reaches(Kernel, [&](const CallBase &Call) {
    Reached.insert(Call.getCalledFunction());
    return false;
  });
  SmallVector<const GlobalVariable *> Found;
  for (const GlobalVariable &Variable : Kernel.getParent()->globals())
    if (Variable.getAddressSpace() == SharedAddressSpace && isNamedIn(Variable, Reached))
      Found.push_back(&Variable);
  return Found;
}

bool asksForDynamicSharedMemory(const CallBase &Call) {
  return is_contained({"llvm_omp_target_dynamic_shared_alloc", "llvm_omp_get_dynamic_shared"},
                      calleeName(Call));
}

} // namespace

Align sharedAlignmentOf(const AllocaInst &Local) {
  return std::max(Local.getAlign(),
                  Align(sizeOf(Local) >= TeamArrayAlignment ? TeamArrayAlignment : 1));
}

bool usesTeamMemory(Function &Kernel) {
  return reaches(Kernel, asksForDynamicSharedMemory) ||
         any_of(sharedVariablesOf(Kernel),
                [](const GlobalVariable *Each) { return !Each->getName().starts_with("ferry_"); });
}

uint64_t sharedBudget(Function &Kernel) {
  constexpr uint64_t Declarable = 48 << 10, ForRuntime = 5 << 10, ForOtherFiles = 24 << 10;
  uint64_t Taken = ForRuntime + (reaches(Kernel, isOpaque) ? ForOtherFiles : 0);
  for (const GlobalVariable *Each : sharedVariablesOf(Kernel))
    Taken += Kernel.getParent()->getDataLayout().getTypeAllocSize(Each->getValueType()) +
             Each->getAlign().valueOrOne().value();
  return Declarable - std::min(Taken, Declarable);
}

} // namespace ferry
