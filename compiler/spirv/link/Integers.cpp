#include "compiler/spirv/link/Integers.h"

#include "compiler/spirv/link/Support.h"

using namespace llvm;

namespace ferry {
namespace {

/// First leaves odd values only between a truncation and an extension, then folds each such pair.
class Widening {
public:
  explicit Widening(Function &F) : F(F), Builder(F.getContext()), Wide(Builder.getInt64Ty()) {}

  void run() {
    for (Instruction *I : instructionsOf<Instruction>(F))
      if (hasOddWidth(I->getType()) ||
          (I->getNumOperands() && hasOddWidth(I->getOperand(0)->getType())))
        widen(*I);
    for (CastInst *Cast : instructionsOf<CastInst>(F))
      if (isa<ZExtInst, SExtInst>(Cast) && hasOddWidth(Cast->getSrcTy()))
        foldExtension(*Cast);
    for (TruncInst *Narrow : instructionsOf<TruncInst>(F))
      if (Narrow->use_empty())
        Narrow->eraseFromParent();
  }

private:
  Value *operand(Instruction &I, unsigned Index, bool Signed = false) {
    return Builder.CreateIntCast(I.getOperand(Index), Wide, Signed);
  }

  void widen(Instruction &I) {
    Builder.SetInsertPoint(&I);
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      AllocaInst *Room = createLocal(F, Wide);
      Builder.CreateStore(operand(I, 0), Room);
      copy(Store->getPointerOperand(), Room, Store->getValueOperand()->getType());
      I.eraseFromParent();
    } else if (isa<UIToFPInst, SIToFPInst>(I)) {
      I.setOperand(0, operand(I, 0, isa<SIToFPInst>(I)));
    } else if (Value *Result = compute(I)) {
      replace(I, Builder.CreateTrunc(Result, I.getType()));
    }
  }

  void copy(Value *To, Value *From, Type *Odd) {
    Builder.CreateMemCpy(To, Align(1), From, Align(1), F.getDataLayout().getTypeStoreSize(Odd));
  }

  /// Null for an instruction that has no wide form.
  Value *compute(Instruction &I) {
    if (auto *Arithmetic = dyn_cast<BinaryOperator>(&I)) {
      bool Signed = is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr},
                                 Arithmetic->getOpcode());
      Value *Left = operand(I, 0, Signed);
      return Builder.CreateBinOp(Arithmetic->getOpcode(), Left,
                                 operand(I, 1, Signed && !I.isShift()));
    }
    if (auto *Compare = dyn_cast<ICmpInst>(&I)) {
      Value *Left = operand(I, 0, Compare->isSigned());
      return Builder.CreateICmp(Compare->getPredicate(), Left, operand(I, 1, Compare->isSigned()));
    }
    if (isa<SelectInst>(I)) {
      Value *IfTrue = operand(I, 1);
      return Builder.CreateSelect(I.getOperand(0), IfTrue, operand(I, 2));
    }
    if (isa<TruncInst, ZExtInst, SExtInst, FreezeInst>(I))
      return operand(I, 0, isa<SExtInst>(I));
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      AllocaInst *Room = createLocal(F, Wide);
      Builder.CreateStore(Builder.getInt64(0), Room);
      copy(Room, Load->getPointerOperand(), I.getType());
      return Builder.CreateLoad(Wide, Room);
    }
    if (isa<BitCastInst>(I) && isa<FixedVectorType>(I.getOperand(0)->getType()))
      return joinElements(*I.getOperand(0));
    auto *Phi = dyn_cast<PHINode>(&I);
    return Phi ? widenPhi(*Phi) : nullptr;
  }

  Value *joinElements(Value &Vector) {
    const auto &Type = cast<FixedVectorType>(*Vector.getType());
    Value *All = Builder.getInt64(0);
    for (uint64_t Index = 0; Index < Type.getNumElements(); ++Index) {
      Value *Element = Builder.CreateZExt(Builder.CreateExtractElement(&Vector, Index), Wide);
      All = Builder.CreateOr(All, Builder.CreateShl(Element, Index * Type.getScalarSizeInBits()));
    }
    return All;
  }

  Value *widenPhi(PHINode &Odd) {
    PHINode *Phi = Builder.CreatePHI(Wide, Odd.getNumIncomingValues());
    for (auto [Index, From] : enumerate(Odd.blocks())) {
      Builder.SetInsertPoint(From->getTerminator());
      int Earlier = Phi->getBasicBlockIndex(From);
      Phi->addIncoming(Earlier < 0 ? operand(Odd, Index) : Phi->getIncomingValue(Earlier), From);
    }
    Builder.SetInsertPoint(Odd.getParent()->getFirstInsertionPt());
    return Phi;
  }

  void foldExtension(CastInst &Extension) {
    Builder.SetInsertPoint(&Extension);
    auto *Narrow = dyn_cast<TruncInst>(Extension.getOperand(0));
    if (auto *Number = dyn_cast<Constant>(Extension.getOperand(0)))
      return replace(Extension, Builder.CreateCast(Extension.getOpcode(), Number, Wide));
    if (!Narrow)
      return;
    unsigned Spare = Wide->getBitWidth() - Narrow->getType()->getIntegerBitWidth();
    Value *AtTop = Builder.CreateShl(Narrow->getOperand(0), Spare);
    replace(Extension, isa<SExtInst>(Extension) ? Builder.CreateAShr(AtTop, Spare)
                                                : Builder.CreateLShr(AtTop, Spare));
  }

  Function &F;
  IRBuilder<> Builder;
  IntegerType *Wide;
};

} // namespace

bool hasOddWidth(const Type *T) {
  return T->isIntegerTy() && T->getIntegerBitWidth() < 64 &&
         !is_contained({1U, 8U, 16U, 32U}, T->getIntegerBitWidth());
}

void widenIntegers(Function &F) { Widening(F).run(); }

} // namespace ferry
