#include "compiler/ir/Variables.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {

Instruction *startOfCode(Function &F) { return &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(); }

AllocaInst *createLocal(Function &F, Type *Type, Align Alignment) {
  auto *Local = new AllocaInst(Type, 0, nullptr, Alignment);
  Local->insertInto(&F.getEntryBlock(), F.getEntryBlock().begin());
  return Local;
}

AllocaInst *createLocalBytes(Function &F, uint64_t Bytes) {
  return createLocal(F, ArrayType::get(Type::getInt8Ty(F.getContext()), Bytes));
}

Constant *createShared(Module &M, Type *Type, Align Alignment, const Twine &Name) {
  auto *Variable =
      new GlobalVariable(M, Type, false, GlobalValue::InternalLinkage, UndefValue::get(Type), Name,
                         nullptr, GlobalValue::NotThreadLocal, SharedAddressSpace);
  Variable->setAlignment(Alignment);
  return ConstantExpr::getAddrSpaceCast(Variable, PointerType::getUnqual(M.getContext()));
}

GlobalVariable *publishConstant(Module &M, Constant *Value, const Twine &Name,
                                unsigned AddressSpace) {
  auto *Variable = new GlobalVariable(M, Value->getType(), true, GlobalValue::WeakODRLinkage, Value,
                                      Name, nullptr, GlobalValue::NotThreadLocal, AddressSpace);
  Variable->setVisibility(GlobalValue::ProtectedVisibility);
  appendToUsed(M, {Variable});
  return Variable;
}

uint64_t sizeOf(const AllocaInst &Local) {
  return Local.getAllocationSize(Local.getModule()->getDataLayout())
      .value_or(TypeSize::getFixed(0));
}

SmallVector<AllocaInst *> localsOf(Function &F) {
  SmallVector<AllocaInst *> Locals;
  for (Instruction &I : instructions(F))
    if (auto *Local = dyn_cast<AllocaInst>(&I))
      Locals.push_back(Local);
  return Locals;
}

} // namespace ferry
