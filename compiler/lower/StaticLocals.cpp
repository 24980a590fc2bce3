#include "compiler/lower/StaticLocals.h"

#include "compiler/reader/Clang.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

/// The guard of a function's static local that Access reads or writes plainly, if any.
GlobalVariable *guardOf(Instruction &Access) {
  Value *Address = Access.isAtomic() ? nullptr : getLoadStorePointerOperand(&Access);
  auto *Guard = Address ? dyn_cast<GlobalVariable>(Address->stripPointerCasts()) : nullptr;
  return Guard && isStaticGuard(*Guard) ? Guard : nullptr;
}

GlobalVariable *lockFor(GlobalVariable &Guard) {
  Module &M = *Guard.getParent();
  std::string Name = (Guard.getName() + "_lock").str();
  if (GlobalVariable *Existing = M.getNamedGlobal(Name))
    return Existing;
  Constant *Free = ConstantInt::get(Type::getInt32Ty(M.getContext()), 0);
  return new GlobalVariable(M, Free->getType(), false, Guard.getLinkage(), Free, Name);
}

} // namespace

void guardStaticLocals(Function &F, const Runtime &Library) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    GlobalVariable *Guard = guardOf(I);
    if (!Guard)
      continue;
    IRBuilder<> Builder(&I);
    Value *Arguments[] = {getLoadStorePointerOperand(&I), lockFor(*Guard)};
    if (isa<LoadInst>(I))
      I.replaceAllUsesWith(Builder.CreateZExt(
          Library.call(Builder, "__ferry_enter_static", Arguments), I.getType()));
    else
      Library.call(Builder, "__ferry_leave_static", Arguments);
    I.eraseFromParent();
  }
}

} // namespace ferry
