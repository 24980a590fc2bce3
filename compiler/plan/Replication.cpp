#include "compiler/plan/Replication.h"

#include "compiler/plan/PointerUses.h"
#include "compiler/reader/Reductions.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace ferry {
namespace {

bool isInLocal(const Value *Address) { return isa<AllocaInst>(getUnderlyingObject(Address)); }

bool allocates(const CallBase &Call) {
  StringRef Name = calleeName(Call);
  bool IsOperatorNew = Name.starts_with("_Znw") || Name.starts_with("_Zna");
  bool IsOfRuntime = Name.starts_with("__ferry_") || Name.starts_with("omp_");
  return IsOperatorNew || (IsOfRuntime && Name.ends_with("alloc")) ||
         roleOf(Call) == Role::Allocate;
}

/// Whether a constructor may have left pointers to the team's object that Argument lies in.
bool mayPointToItself(const Value *Argument) {
  const auto *Object = dyn_cast<AllocaInst>(getUnderlyingObject(Argument));
  auto IsOutsideCallees = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return I.getFunction() == Object->getFunction() &&
           (Call ? isRegion(*Call) : !isa<GetElementPtrInst, PHINode>(I));
  };
  return Object && findUses(*Object, IsOutsideCallees).Escapes;
}

/// Whether Argument is a pointer variable that leads to a local, as the pointer of a reduced array
/// section leads to the team's copy.
bool holdsAddressOfLocal(const Value *Argument) {
  const auto *Variable = dyn_cast<AllocaInst>(Argument);
  return Variable && Variable->getAllocatedType()->isPointerTy() &&
         any_of(Variable->users(), [&](const User *U) {
           const auto *Store = dyn_cast<StoreInst>(U);
           return Store && Store->getPointerOperand() == Variable &&
                  isInLocal(Store->getValueOperand());
         });
}

Verdict acceptsOwnCopies(const Region &Inner) {
  // A reduction's total goes into thread 0's copy, which is the one that the league then takes.
  BlockSet Combining = blocksThatCombine(Inner.body());
  auto Combines = [&](const Instruction &I) { return Combining.contains(I.getParent()); };
  auto MayBeOwnCopy = [&](const Value &Address) {
    PointerUses Others = findUses(Address, Combines);
    return findUses(Address).onlyReads() || (!Others.Reads && Others.onlyReads());
  };
  auto LoadsOwnCopy = [&](const User *U) { return isa<LoadInst>(U) && MayBeOwnCopy(*U); };
  for (auto [Outside, Inside] : Inner.captures()) {
    if (isInLocal(Outside) && !MayBeOwnCopy(*Inside))
      return Verdict::no("a region may write to a variable of the team");
    if (isInLocal(Outside) && mayPointToItself(Outside))
      return Verdict::no("a variable of the team may point to itself");
    if (holdsAddressOfLocal(Outside) && !all_of(Inside->users(), LoadsOwnCopy))
      return Verdict::no("a region may write to a variable of the team through a pointer");
  }
  return Verdict::yes();
}

} // namespace

Verdict canReplicateTeamLocals(Function &Kernel) {
  if (teamCodeReaches(Kernel, allocates))
    return Verdict::no("the team's code allocates memory");
  for (const Region &Inner : Region::in(Kernel))
    if (const Verdict Found = acceptsOwnCopies(Inner); !Found)
      return Found;
  return Verdict::yes();
}

} // namespace ferry
