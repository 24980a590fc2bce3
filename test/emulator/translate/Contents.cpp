#include "test/emulator/translate/Contents.h"

#include "compiler/ir/Variables.h"
#include "test/emulator/Interface.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry::emulator {
namespace {

Constant *number(Module &M, uint64_t Value) {
  return ConstantInt::get(Type::getInt64Ty(M.getContext()), Value);
}

Constant *store(Module &M, Constant *Value) {
  auto *Stored = new GlobalVariable(M, Value->getType(), true, GlobalValue::PrivateLinkage, Value);
  Stored->setAlignment(Align(alignof(void *)));
  return Stored;
}

Constant *storeText(Module &M, StringRef Text) {
  return store(M, ConstantDataArray::getString(M.getContext(), Text));
}

Constant *storeList(Module &M, ArrayRef<Constant *> Records) {
  return store(M, ConstantStruct::getAnon(M.getContext(), Records));
}

Constant *rangeOf(GlobalVariable &Variable) {
  return ConstantStruct::getAnon(
      {&Variable, number(*Variable.getParent(),
                         Variable.getDataLayout().getTypeAllocSize(Variable.getValueType()))});
}

SmallVector<Constant *> sharedRangesOf(Function &Kernel) {
  SetVector<Constant *> Reached;
  Reached.insert(&Kernel);
  auto AddOperands = [&](User &Of) {
    for (Value *Operand : Of.operands())
      if (isa_and_nonnull<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  SmallVector<Constant *> Ranges;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    Constant *Each = Reached[Next];
    AddOperands(*Each);
    if (auto *F = dyn_cast<Function>(Each))
      for_each(instructions(F), AddOperands);
    if (auto *Variable = dyn_cast<GlobalVariable>(Each);
        Variable && !Variable->isDeclaration() && Variable->getAddressSpace() == SharedAddressSpace)
      Ranges.push_back(rangeOf(*Variable));
  }
  return Ranges;
}

Constant *describeKernel(Function &Kernel) {
  Module &M = *Kernel.getParent();
  IRBuilder<> Builder(M.getContext());
  Function *Entry =
      Function::Create(FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), false),
                       GlobalValue::InternalLinkage, "entry", M);
  Builder.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Entry));
  uint64_t FirstBytes = 0;
  SmallVector<Value *> Arguments;
  for (Argument &Parameter : Kernel.args()) {
    Value *Address = Builder.CreateLoad(
        Builder.getPtrTy(),
        Builder.CreateConstGEP1_32(Builder.getPtrTy(), Entry->getArg(0), Parameter.getArgNo()));
    Arguments.push_back(
        Parameter.hasByValAttr() ? Address : Builder.CreateLoad(Parameter.getType(), Address));
    if (Parameter.hasByValAttr() && Parameter.getArgNo() == 0) {
      FirstBytes = M.getDataLayout().getTypeAllocSize(Parameter.getParamByValType());
      Parameter.removeAttr(Attribute::ByVal);
    }
  }
  Kernel.setCallingConv(CallingConv::C);
  Builder.CreateCall(&Kernel, Arguments);
  Builder.CreateRetVoid();
  const SmallVector<Constant *> Shared = sharedRangesOf(Kernel);
  return ConstantStruct::getAnon({storeText(M, Kernel.getName()), Entry, number(M, FirstBytes),
                                  storeList(M, Shared), number(M, Shared.size())});
}

Constant *describeGlobal(GlobalVariable &Variable) {
  Variable.setConstant(false); // The host writes to some.
  Variable.setSection("");
  const bool IsPublic =
      !Variable.hasLocalLinkage() && Variable.getAddressSpace() != SharedAddressSpace;
  return ConstantStruct::getAnon(
      {storeText(*Variable.getParent(), IsPublic ? Variable.getName() : ""), rangeOf(Variable)});
}

} // namespace

void addContents(Module &M) {
  SmallVector<Constant *> Kernels, Globals;
  for (GlobalVariable *Variable : to_vector(make_pointer_range(M.globals())))
    if (!Variable->isDeclaration())
      Globals.push_back(describeGlobal(*Variable));
  for (Function *F : to_vector(make_pointer_range(M)))
    if (F->getCallingConv() == CallingConv::PTX_Kernel)
      Kernels.push_back(describeKernel(*F));

  // The back end's own calls, as of `fma`, must not find the program's functions.
  for (GlobalObject &Each : M.global_objects())
    if (!Each.isDeclaration()) {
      Each.setName("gpu." + Each.getName());
      Each.setLinkage(GlobalValue::InternalLinkage);
      Each.setComdat(nullptr);
    }
  Constant *All = ConstantStruct::getAnon({storeList(M, Kernels), number(M, Kernels.size()),
                                           storeList(M, Globals), number(M, Globals.size())});
  auto *Table = cast<GlobalVariable>(store(M, All));
  Table->setName(ContentsName);
  Table->setLinkage(GlobalValue::ExternalLinkage);
  Table->setDSOLocal(false);
}

} // namespace ferry::emulator
