#include "compiler/lower/Locals.h"

#include "compiler/ir/Variables.h"
#include "compiler/lower/VariableArrays.h"
#include "compiler/plan/PointerUses.h"
#include "compiler/plan/SharedMemory.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace ferry {
namespace {

void captureByValue(const Region &Inner, ArrayRef<CapturePlan> Plans) {
  CallInst &Start = Inner.call();
  IRBuilder<> Builder(&Start);
  SmallVector<Value *> Arguments(Start.args());
  for (const CapturePlan &Each : Plans)
    if (Each.Inner == Inner && Each.ByValue)
      Arguments[Each.Index] = Builder.CreateLoad(Each.Scalar, Arguments[Each.Index]);

  Function *Body = createHelper(
      Inner.body(), map_to_vector(Arguments, [](Value *Each) { return Each->getType(); }),
      Inner.body().getName() + "_by_value");
  IRBuilder<> Inside(&Body->getEntryBlock());
  SmallVector<Value *> Forwarded;
  for (Argument &Parameter : Body->args()) {
    Forwarded.push_back(&Parameter);
    if (Arguments[Parameter.getArgNo()] != Start.getArgOperand(Parameter.getArgNo())) {
      Forwarded.back() = createLocal(*Body, Parameter.getType());
      Inside.CreateStore(&Parameter, Forwarded.back());
    }
  }
  Inside.CreateCall(&Inner.body(), Forwarded);
  Inside.CreateRetVoid();
  Region::create(Builder, *Body, Arguments, Inner.condition(), Inner.threads());
}

void moveLocal(AllocaInst &Local, Value *Address) {
  for (User *U : make_early_inc_range(Local.users()))
    if (cast<Instruction>(U)->isLifetimeStartOrEnd())
      cast<Instruction>(U)->eraseFromParent();
  Local.replaceAllUsesWith(Address);
  Local.eraseFromParent();
}

/// A parameter that is passed by value lies on the stack too, and cannot be moved.
void copyReachableParameters(Function &F) {
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr() || findUses(Parameter).staysWithThread())
      continue;
    AllocaInst *Copy = createLocal(F, Parameter.getParamByValType());
    Parameter.replaceAllUsesWith(Copy);
    IRBuilder<>(startOfCode(F))
        .CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Parameter.getParamAlign(), sizeOf(*Copy));
  }
}

Value *allocateOnHeap(Function &Kernel, const AllocaInst &Local, const Runtime &Library) {
  IRBuilder<> Builder(startOfCode(Kernel));
  Value *Address =
      Library.call(Builder, "__ferry_allocate_variable",
                   {Builder.getInt64(sizeOf(Local)), Builder.getInt64(Local.getAlign().value())});
  Library.callOnReturn(Kernel, "__ferry_free", Address);
  return Address;
}

} // namespace

void shareFunctionLocals(Function &F, const Runtime &Library) {
  if (!reaches(F, mayFork))
    return;
  copyReachableParameters(F);
  const SmallVector<AllocaInst *> Locals = reachableLocals(F);
  const StringRef Size = mayNeedHeap(Locals) ? "large_local" : "local";
  for (AllocaInst *Local : Locals) {
    AllocaInst *Private = createLocal(F, Local->getAllocatedType(), Local->getAlign());
    IRBuilder<> Builder(startOfCode(F));
    Value *Bytes = Builder.getInt64(sizeOf(*Local));
    Value *Address = Library.call(Builder, ("__ferry_place_" + Size).str(),
                                  {Private, Bytes, Builder.getInt64(Local->getAlign().value())});
    Library.callOnReturn(F, ("__ferry_drop_" + Size).str(), {Address, Bytes});
    moveLocal(*Local, Address);
  }
}

void moveToSharedMemory(AllocaInst &Local, uint64_t Bytes) {
  moveLocal(Local, createShared(*Local.getModule(),
                                ArrayType::get(Type::getInt8Ty(Local.getContext()), Bytes),
                                sharedAlignmentOf(Local), "ferry_team_local"));
}

void placeTeamVariables(Function &Kernel, const VariablePlan &Plan, const Runtime &Library) {
  const SmallVector<Region, 2> Regions = Region::in(Kernel);
  for (const Region &Inner : Regions)
    captureByValue(Inner, Plan.Captures);
  for (const Region &Inner : Regions)
    Inner.call().eraseFromParent();

  const ArrayRooms Rooms = placeVariableArrays(Kernel, Library);
  for (const TeamLocal &Each : Plan.Locals) {
    AllocaInst *Local = Rooms.contains(Each.Local) ? Rooms.at(Each.Local) : Each.Local;
    if (Each.IsOnHeap)
      moveLocal(*Local, allocateOnHeap(Kernel, *Local, Library));
    else
      moveToSharedMemory(*Local, Each.Bytes);
  }
}

} // namespace ferry
