#include "test/emulator/translate/Checks.h"

#include "compiler/ir/Variables.h"
#include "test/emulator/Interface.h"
#include "test/emulator/translate/Calls.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry::emulator {
namespace {

/// No instruction of a GPU needs more, so a greater promise cannot make it fault.
constexpr uint64_t WidestAccess = 16;

void check(Use &Address, Value *Bytes, MaybeAlign Promised, Access Kind) {
  auto &I = *cast<Instruction>(Address.getUser());
  const Align Alignment(std::min(Promised.valueOrOne().value(), WidestAccess));
  const auto *Known = dyn_cast<ConstantInt>(Bytes);
  if (Kind == Access::Plain && Known &&
      isa<AllocaInst, GlobalVariable>(Address->stripInBoundsConstantOffsets()) &&
      isDereferenceableAndAlignedPointer(Address, Alignment, Known->getValue().zextOrTrunc(64),
                                         I.getDataLayout()))
    return;
  IRBuilder<> Builder(&I);
  Type *Word = Builder.getInt64Ty();
  Value *Checked =
      callDriver(Builder, "access", Builder.getPtrTy(),
                 {Builder.CreatePtrToInt(Address, Word), Builder.CreateZExt(Bytes, Word),
                  Builder.getInt64(Alignment.value()), constant(Builder, Kind)});
  Address = Builder.CreatePointerBitCastOrAddrSpaceCast(Checked, Address->getType());
}

void check(Instruction &I) {
  auto BytesOf = [&](Type *Stored) {
    return ConstantInt::get(Type::getInt64Ty(I.getContext()),
                            I.getDataLayout().getTypeStoreSize(Stored));
  };
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    check(I.getOperandUse(0), BytesOf(I.getType()), Load->getAlign(),
          Load->isSimple() ? Access::Plain : Access::Polling);
  } else if (auto *Store = dyn_cast<StoreInst>(&I)) {
    check(I.getOperandUse(1), BytesOf(I.getOperand(0)->getType()), Store->getAlign(),
          Access::Plain);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I)) {
    ConstantInt *Bytes = BytesOf(I.getOperand(1)->getType());
    check(I.getOperandUse(0), Bytes, Align(Bytes->getZExtValue()), Access::Update);
  } else if (auto *Fill = dyn_cast<MemIntrinsic>(&I)) {
    check(Fill->getRawDestUse(), Fill->getLength(), Fill->getDestAlign(), Access::Plain);
    if (auto *Copy = dyn_cast<MemTransferInst>(Fill))
      check(Copy->getRawSourceUse(), Copy->getLength(), Copy->getSourceAlign(), Access::Plain);
  } else if (auto *Call = dyn_cast<CallInst>(&I)) {
    for (unsigned Index = 0; Index < Call->arg_size(); ++Index)
      if (Call->isByValArgument(Index))
        check(Call->getArgOperandUse(Index), BytesOf(Call->getParamByValType(Index)), Align(1),
              Access::Plain);
  }
}

} // namespace

void addChecks(Function &F) {
  for (Instruction *I : to_vector(make_pointer_range(instructions(F))))
    check(*I);

  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  IRBuilder<> Builder(F.getContext());
  for (auto [Latch, Header] : BackEdges) {
    Builder.SetInsertPoint(const_cast<BasicBlock *>(Header)->getFirstInsertionPt());
    callDriver(Builder, "step", Builder.getVoidTy());
  }

  constexpr uint64_t MostGarbage = 1024;
  for (AllocaInst *Local : localsOf(F)) {
    Builder.SetInsertPoint(Local->getNextNode());
    Builder.CreateMemSet(Local, Builder.getInt8(Garbage), std::min(sizeOf(*Local), MostGarbage),
                         Align(1));
  }
  Builder.SetInsertPoint(startOfCode(F));
  callDriver(Builder, "step", Builder.getVoidTy());
}

} // namespace ferry::emulator
