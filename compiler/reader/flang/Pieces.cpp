#include "compiler/reader/flang/Pieces.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Operations.h"
#include "compiler/ir/Variables.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry::flang {

CallInst *callRuntime(IRBuilderBase &Builder, const Twine &Name, Type *Result,
                      ArrayRef<Value *> Arguments) {
  auto *Signature =
      FunctionType::get(Result, map_to_vector(Arguments, std::mem_fn(&Value::getType)), false);
  return Builder.CreateCall(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(Name.str(), Signature), Arguments);
}

void Pieces::guard(Value *Condition) {
  BasicBlock *Before = Begin->getParent(), *Inside = Before->splitBasicBlock(Begin);
  BasicBlock *Last = End->getParent(), *After = Last->splitBasicBlock(End);
  ReplaceInstWithInst(Before->getTerminator(), BranchInst::Create(Inside, After, Condition));
  End = Last->getTerminator();
}

Range Pieces::repeat(Range All, Range Own, function_ref<Value *(IRBuilderBase &)> Stride) {
  BasicBlock *Before = Begin->getParent(), *Head = Before->splitBasicBlock(Begin, "pieces");
  BasicBlock *Inside = Head->splitBasicBlock(Begin), *Last = End->getParent();
  BasicBlock *Latch = Last->splitBasicBlock(End), *After = Latch->splitBasicBlock(End);
  End = Last->getTerminator();

  IRBuilder<> Builder(Head->getTerminator());
  PHINode *First = Builder.CreatePHI(Own.First->getType(), 2);
  ReplaceInstWithInst(Head->getTerminator(),
                      BranchInst::Create(Inside, After, Builder.CreateICmpULE(First, All.Last)));
  Builder.SetInsertPoint(Latch->getTerminator());
  First->addIncoming(Own.First, Before);
  // On a GPU a count will end the loop.
  First->addIncoming(
      Head->getModule()->getTargetTriple().isNVPTX()
          ? Builder.CreateAdd(First, Stride(Builder))
          : Builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, First, Stride(Builder)),
      Latch);
  Latch->getTerminator()->setSuccessor(0, Head);
  if (Own.First == Own.Last)
    return {First, First};
  Builder.SetInsertPoint(Begin);
  Value *More = Builder.CreateSub(Own.Last, Own.First), *Left = Builder.CreateSub(All.Last, First);
  return {First,
          Builder.CreateAdd(First, Builder.CreateBinaryIntrinsic(Intrinsic::umin, More, Left))};
}

Range Pieces::ask(StringRef Routine, ArrayRef<Value *> Leading, Range All, Value *Chunk,
                  Variables &Made) {
  IRBuilder<> Builder(Begin);
  Type *Counter = All.Last->getType();
  Value *One = ConstantInt::get(Counter, 1);
  const auto Variable = [&](Value *Initial) {
    AllocaInst *Local = createLocal(*Begin->getFunction(), Counter, Align(8));
    Builder.CreateStore(Initial, Local);
    return Local;
  };
  Made = {Variable(All.First), Variable(All.Last)};
  Value *Stride = Variable(One);
  SmallVector<Value *> Arguments(Leading);
  Arguments.append({Made.Lower, Made.Upper, Stride, One, Chunk ? Chunk : One});
  callRuntime(Builder, Routine + Twine(Counter->getIntegerBitWidth() / 8) + "u",
              Builder.getVoidTy(), Arguments);
  Value *First = Builder.CreateLoad(Counter, Made.Lower);
  // To a thread that is alone, libomp gives all in one piece.
  const bool IsSingle = Chunk == One && Begin->getModule()->getTargetTriple().isNVPTX();
  const Range Own{First, IsSingle ? First : Builder.CreateLoad(Counter, Made.Upper)};
  if (Chunk)
    return repeat(All, Own,
                  [&](IRBuilderBase &Latch) { return Latch.CreateLoad(Counter, Stride); });
  guard(Builder.CreateICmpULE(Own.First, Own.Last));
  return Own;
}

Range Pieces::amongThreads(Range All, Value *Chunk, CallInst &Model, Value *IsLast) {
  Variables Made;
  Value *Kind = IRBuilder<>(Begin).getInt32(Chunk ? abi::StaticChunked : abi::Static);
  return ask("__kmpc_for_static_init_",
             {Model.getArgOperand(0), Model.getArgOperand(1), Kind, IsLast}, All, Chunk, Made);
}

Range Pieces::amongTeams(Range All, Value *Chunk) {
  IRBuilder<> Builder(Begin);
  Variables Made;
  const Range Own = ask("__kmpc_distribute_static_init_",
                        {Constant::getNullValue(Builder.getPtrTy()), Builder.getInt32(0),
                         Builder.getInt32(Chunk ? abi::DistributeChunked : abi::Distribute),
                         createLocal(*Begin->getFunction(), Builder.getInt32Ty(), Align(4))},
                        All, Chunk, Made);
  Builder.SetInsertPoint(Begin);
  Builder.CreateStore(Own.First, Made.Lower);
  Builder.CreateStore(Own.Last, Made.Upper);
  return {Builder.CreateLoad(All.Last->getType(), Made.Lower),
          Builder.CreateLoad(All.Last->getType(), Made.Upper)};
}

Range Pieces::byTeamNumber(Range All, Value *Chunk) {
  IRBuilder<> Builder(Begin);
  Type *Counter = All.Last->getType(), *Wide = Builder.getInt64Ty();
  const auto Ask = [&](StringRef Routine) {
    return Builder.CreateZExt(callRuntime(Builder, Routine, Builder.getInt32Ty()), Wide);
  };
  Value *Team = Ask("omp_get_team_num"), *Teams = Ask("omp_get_num_teams"),
        *One = Builder.getInt64(1);
  Value *Last = Builder.CreateZExt(All.Last, Wide);
  Value *Length = Chunk ? Builder.CreateZExt(Chunk, Wide)
                        : Builder.CreateAdd(Builder.CreateUDiv(Last, Teams), One);
  Value *First = Builder.CreateMul(Team, Length), *Stride = Builder.CreateMul(Teams, Length);
  const Range Own = repeat({Builder.getInt64(0), Last},
                           {First, Builder.CreateSub(Builder.CreateAdd(First, Length), One)},
                           [&](IRBuilderBase &) { return Stride; });
  Builder.SetInsertPoint(Begin);
  return {Builder.CreateTrunc(Own.First, Counter), Builder.CreateTrunc(Own.Last, Counter)};
}

} // namespace ferry::flang
