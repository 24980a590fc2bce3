#include "compiler/spirv/MathCalls.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr StringLiteral Untranslated[] = {"exp10", "frexp",  "ldexp", "llrint",    "llround",
                                          "lrint", "lround", "modf",  "nearbyint", "sincos"};

/// Where the intrinsic returns a pair, C's function stores the second half, or both, through
/// pointers.
Value *callFunction(CallInst &Intrinsic, StringRef Name) {
  IRBuilder<> Builder(&Intrinsic);
  SmallVector<Value *> Arguments(Intrinsic.args());
  Type *Result = Intrinsic.getType();
  AllocaInst *Pair = Result->isStructTy() ? createLocal(*Intrinsic.getFunction(), Result) : nullptr;
  if (Pair) {
    bool StoresBoth = Name == "sincos";
    if (StoresBoth)
      Arguments.push_back(Pair);
    Arguments.push_back(Builder.CreateStructGEP(Result, Pair, 1));
    Result = StoresBoth ? Builder.getVoidTy() : Result->getStructElementType(0);
  }

  SmallVector<Type *> Parameters(map_range(Arguments, std::mem_fn(&Value::getType)));
  FunctionCallee Callee = Intrinsic.getModule()->getOrInsertFunction(
      Name.str() + (Parameters.front()->isFloatTy() ? "f" : ""),
      FunctionType::get(Result, Parameters, false));
  Value *Returned = Builder.CreateCall(Callee, Arguments);
  if (!Pair)
    return Returned;
  if (!Result->isVoidTy())
    Builder.CreateStore(Returned, Pair);
  return Builder.CreateLoad(Intrinsic.getType(), Pair);
}

} // namespace

void callMathLibrary(Function &F) {
  for (CallInst *Call : callsIn(F, "llvm.")) {
    StringRef Name = calleeName(*Call).split('.').second.split('.').first;
    if (!is_contained(Untranslated, Name))
      continue;
    if (Type *Operand = Call->getArgOperand(0)->getType();
        Operand->isFloatTy() || Operand->isDoubleTy()) {
      Call->replaceAllUsesWith(callFunction(*Call, Name));
      Call->eraseFromParent();
    }
  }
}

} // namespace ferry
