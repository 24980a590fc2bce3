#include "compiler/spirv/link/Simplify.h"

#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;

namespace ferry {
namespace {

void copyByValueParameters(Function &F) {
  for (Argument &Parameter : F.args()) {
    if (!Parameter.hasByValAttr())
      continue;
    AllocaInst *Copy = createLocal(F, Parameter.getParamByValType());
    Parameter.replaceAllUsesWith(Copy);
    IRBuilder<>(startOfCode(F))
        .CreateMemCpy(Copy, Copy->getAlign(), &Parameter, Parameter.getParamAlign(),
                      F.getDataLayout().getTypeAllocSize(Copy->getAllocatedType()));
  }
}

Value *overflows(IRBuilderBase &Builder, WithOverflowInst &Call, Value *Result) {
  Value *A = Call.getLHS(), *B = Call.getRHS();
  if (Call.getBinaryOp() == Instruction::Mul) {
    unsigned Bits = A->getType()->getIntegerBitWidth();
    char Mangled = "csil"[Log2_32(Bits / 8)];
    Value *High = callSupport(Builder, A->getType(),
                              Twine("_Z20__spirv_ocl_") + (Call.isSigned() ? "s" : "u") +
                                  "_mul_hi" + Twine(Mangled) + Twine(Mangled),
                              {A, B});
    return Call.isSigned() ? Builder.CreateICmpNE(High, Builder.CreateAShr(Result, Bits - 1))
                           : Builder.CreateIsNotNull(High);
  }
  // A - B = Result overflows when Result + B = A does.
  if (Call.getBinaryOp() == Instruction::Sub)
    std::swap(A, Result);
  if (!Call.isSigned())
    return Builder.CreateICmpULT(Result, A);
  Value *Shrank = Builder.CreateICmpSLT(Result, A);
  return Builder.CreateXor(Shrank, Builder.CreateIsNeg(B));
}

/// SPIR-V's instructions for these return pairs, which not all drivers take.
void expandOverflowCheck(WithOverflowInst &Call) {
  IRBuilder<> Builder(&Call);
  Value *Result = Builder.CreateBinOp(Call.getBinaryOp(), Call.getLHS(), Call.getRHS());
  Value *Pair = Builder.CreateInsertValue(PoisonValue::get(Call.getType()), Result, 0);
  Call.replaceAllUsesWith(Builder.CreateInsertValue(Pair, overflows(Builder, Call, Result), 1));
}

/// Returns whether Call is no longer needed.
bool expand(IntrinsicInst &Call) {
  TargetTransformInfo Target(Call.getDataLayout());
  if (auto *Fill = dyn_cast<MemSetInst>(&Call))
    expandMemSetAsLoop(Fill);
  else if (auto *Move = dyn_cast<MemMoveInst>(&Call))
    expandMemMoveAsLoop(Move, Target);
  else if (auto *Checked = dyn_cast<WithOverflowInst>(&Call))
    expandOverflowCheck(*Checked);
  else
    return Call.isAssumeLikeIntrinsic() && Call.use_empty();
  return true;
}

/// The type as which Old lies in memory.
Type *storedType(Type *Old) {
  if (Old->isPointerTy())
    return Type::getInt64Ty(Old->getContext());
  return Old->isIntegerTy(1) ? Type::getInt8Ty(Old->getContext()) : Old;
}

Value *convert(IRBuilderBase &Builder, Value *V, Type *To) {
  return V->getType()->isIntegerTy() && To->isIntegerTy() ? Builder.CreateZExtOrTrunc(V, To)
                                                          : Builder.CreateBitOrPointerCast(V, To);
}

/// Intel's compiler crashes on a recursive function that takes a generic pointer.
void passPointersAsIntegers(Function &Old) {
  SmallVector<Type *> Parameters(map_range(Old.getFunctionType()->params(), storedType));
  Function *New = Function::Create(FunctionType::get(Old.getReturnType(), Parameters, false),
                                   Old.getLinkage(), "", Old.getParent());
  New->takeName(&Old);
  New->splice(New->end(), &Old);
  IRBuilder<> Builder(startOfCode(*New));
  for (auto [From, To] : zip(Old.args(), New->args()))
    From.replaceAllUsesWith(convert(Builder, &To, From.getType()));
  while (!Old.use_empty()) {
    auto &Call = *cast<CallInst>(Old.user_back());
    Builder.SetInsertPoint(&Call);
    SmallVector<Value *> Arguments;
    for (auto [Argument, Parameter] : zip(Call.args(), Parameters))
      Arguments.push_back(convert(Builder, Argument, Parameter));
    replace(Call, Builder.CreateCall(New, Arguments));
  }
  Old.eraseFromParent();
}

void simplify(AllocaInst &Local) {
  Type *Content = Local.getAllocatedType();
  if (!Content->isAggregateType() && !Local.isArrayAllocation())
    return Local.setAllocatedType(storedType(Content));
  IRBuilder<> Builder(&Local);
  uint64_t Unit = std::min<uint64_t>(Local.getAlign().value(), 8);
  uint64_t Bytes = Local.getAllocationSize(Local.getDataLayout()).value_or(TypeSize::getZero());
  Local.setAllocatedType(
      ArrayType::get(Builder.getIntNTy(8 * Unit), std::max<uint64_t>(divideCeil(Bytes, Unit), 1)));
  Local.setOperand(0, Builder.getInt32(1));
}

void simplify(Instruction &I) {
  IRBuilder<> Builder(&I);
  auto ToInteger = [&](Use &Operand) {
    Operand = convert(Builder, Operand, storedType(Operand->getType()));
  };
  if (auto *Local = dyn_cast<AllocaInst>(&I)) {
    simplify(*Local);
  } else if (auto *Step = dyn_cast<GetElementPtrInst>(&I)) {
    Value *Offset = emitGEPOffset(&Builder, I.getDataLayout(), Step);
    replace(I, Builder.Insert(GetElementPtrInst::Create(Builder.getInt8Ty(),
                                                        Step->getPointerOperand(), Offset)));
  } else if (auto *Load = dyn_cast<LoadInst>(&I)) {
    Value *Stored = Builder.CreateAlignedLoad(storedType(I.getType()), Load->getPointerOperand(),
                                              Load->getAlign(), Load->isVolatile());
    replace(I, convert(Builder, Stored, I.getType()));
  } else if (isa<StoreInst>(I)) {
    ToInteger(I.getOperandUse(0));
  } else if (isa<ICmpInst>(I) && I.getOperand(0)->getType()->isPointerTy()) {
    for_each(I.operands(), ToInteger);
  } else if (isa<SelectInst>(I) && I.getType()->isPointerTy()) {
    for_each(drop_begin(I.operands()), ToInteger);
    Value *Chosen = Builder.CreateSelect(I.getOperand(0), I.getOperand(1), I.getOperand(2));
    replace(I, convert(Builder, Chosen, I.getType()));
  } else if (isa<FreezeInst>(I)) {
    replace(I, I.getOperand(0));
  }
}

} // namespace

void simplifyCalls(Module &M) {
  for (Function &F : M) {
    if (F.isIntrinsic())
      continue;
    if (!isSpirvKernel(F)) {
      if (!F.isDeclaration())
        copyByValueParameters(F);
      F.setAttributes({});
    }
    for (CallInst *Call : instructionsOf<CallInst>(F)) {
      auto *Intrinsic = dyn_cast<IntrinsicInst>(Call);
      if (!Intrinsic)
        Call->setAttributes({});
      else if (expand(*Intrinsic))
        Call->eraseFromParent();
    }
  }
}

void simplifyRecursion(Module &M) {
  FunctionSet Recursive = recursiveFunctions(M);
  for (Function *F : to_vector(make_pointer_range(M)))
    if (Recursive.contains(F))
      passPointersAsIntegers(*F);
}

void realignLocals(Function &F) {
  constexpr uint64_t MostAlignment = 64;
  for (AllocaInst *Local : instructionsOf<AllocaInst>(F)) {
    const uint64_t Wanted = Local->getAlign().value();
    const std::optional<TypeSize> Bytes = Local->getAllocationSize(F.getDataLayout());
    if (Wanted <= MostAlignment || !Bytes)
      continue;
    IRBuilder<> Builder(&F.getEntryBlock().front());
    AllocaInst *Room = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), *Bytes + Wanted));
    Room->setAlignment(Align(MostAlignment));
    Builder.SetInsertPointPastAllocas(&F);
    Value *Gap = Builder.CreateAnd(
        Builder.CreateNeg(Builder.CreatePtrToInt(Room, Builder.getInt64Ty())), Wanted - 1);
    replace(*Local, Builder.CreatePtrAdd(Room, Gap));
  }
}

void simplifyPointers(Function &F) {
  for (Instruction *I : instructionsOf<Instruction>(F)) {
    I->dropUnknownNonDebugMetadata();
    simplify(*I);
  }
}

} // namespace ferry
