#include "compiler/host/Relays.h"

#include "compiler/reader/Launches.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ferry {
namespace {

/// An offer holds the function and its copy. The name may lead elsewhere, as under --wrap.
enum Part : uint8_t { Original, Ahead, Parts };

GlobalVariable *makeOffer(Function &F, GlobalValue::LinkageTypes Linkage, Constant *Value) {
  auto *Offer = new GlobalVariable(*F.getParent(), ArrayType::get(F.getType(), Parts), true,
                                   Linkage, Value, F.getName() + ".ferry_offer");
  Offer->setVisibility(GlobalValue::HiddenVisibility);
  return Offer;
}

bool hasPlainName(const Function &F) {
  return F.hasExternalLinkage() && !F.isVarArg() && F.getName() != "main" &&
         !F.getName().contains('.') && !F.getName().contains('@') && !F.getName().starts_with("\1");
}

} // namespace

bool canOffer(const Function &F) { return hasPlainName(F) && !F.hasComdat(); }

void offer(Function &F, Function &Copy) {
  Constant *Local = GlobalAlias::create(GlobalValue::PrivateLinkage, F.getName() + ".local", &F);
  makeOffer(F, GlobalValue::WeakAnyLinkage,
            ConstantArray::get(ArrayType::get(F.getType(), Parts), {Local, &Copy}));
}

bool mayBeOffered(const Function &F) {
  const Module &M = *F.getParent();
  // To take the address in a library would bind the name at once, which it may lack until later.
  if (!F.isDeclaration() || F.isIntrinsic() || !hasPlainName(F) || F.onlyReadsMemory() ||
      F.doesNotReturn() || F.hasFnAttribute(Attribute::ReturnsTwice) ||
      (M.getPICLevel() != PICLevel::NotPIC && M.getPIELevel() == PIELevel::Default))
    return false;
  static const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
  LibFunc Known{};
  return !Library.getLibFunc(F, Known) &&
         none_of(ArrayRef<StringRef>{"__", "omp_", "acc_", "_ZNS", "_ZNKS", "_ZS", "_Fortran",
                                     "MPI_", "cuda"},
                 [&](StringRef Prefix) { return F.getName().starts_with(Prefix); });
}

Function *makeRelay(Function &F) {
  Module &M = *F.getParent();
  LLVMContext &Context = M.getContext();
  Function *Relay = Function::Create(F.getFunctionType(), GlobalValue::InternalLinkage,
                                     F.getName() + ".relay", M);
  Relay->setAttributes(F.getAttributes());
  Relay->setCallingConv(F.getCallingConv());
  Relay->removeFnAttr(Attribute::Memory);
  Relay->setUWTableKind(UWTableKind::Default);
  const auto Block = [&] { return BasicBlock::Create(Context, "", Relay); };
  BasicBlock *Entry = Block(), *Compare = Block(), *Offered = Block(), *Plain = Block();
  const auto Finish = [&](IRBuilderBase &Builder, Value *Callee) {
    CallInst *Call = Builder.CreateCall(F.getFunctionType(), Callee,
                                        SmallVector<Value *>(make_pointer_range(Relay->args())));
    Call->setAttributes(F.getAttributes().removeFnAttributes(Context));
    Call->setCallingConv(F.getCallingConv());
    Call->getType()->isVoidTy() ? Builder.CreateRetVoid() : Builder.CreateRet(Call);
  };

  GlobalVariable *Offer = makeOffer(F, GlobalValue::ExternalWeakLinkage, nullptr);
  IRBuilder<> Builder(Entry);
  const auto Read = [&](Part Which) {
    return Builder.CreateLoad(F.getType(), Builder.CreateConstGEP1_32(F.getType(), Offer, Which));
  };
  Builder.CreateCondBr(Builder.CreateIsNull(Offer), Plain, Compare);
  Builder.SetInsertPoint(Compare);
  Builder.CreateCondBr(Builder.CreateICmpEQ(Read(Original), &F), Offered, Plain);
  Builder.SetInsertPoint(Offered);
  Finish(Builder, Read(Ahead));
  Builder.SetInsertPoint(Plain);
  Builder.CreateCall(M.getOrInsertFunction(nameOf(AheadCall::CatchUp), Builder.getVoidTy()));
  Finish(Builder, &F);
  return Relay;
}

} // namespace ferry
