#include "tools/spirv-link/FunctionPointers.h"

#include "passes/spirv/Handover.h"
#include "tools/spirv-link/Support.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ferry {
namespace {

using Numbering = MapVector<Function *, ConstantInt *>;

/// A pointer to a member function is odd only if the function is virtual.
constexpr uint64_t Spacing = 4;

bool isCallee(const Use &U) {
  const auto *Call = dyn_cast<CallBase>(U.getUser());
  return Call && Call->isCallee(&U);
}

Numbering numberFunctions(Module &M) {
  Numbering Numbers;
  for (Function &F : M) {
    F.removeDeadConstantUsers();
    if (all_of(F.uses(), isCallee))
      continue;
    ConstantInt *Number =
        ConstantInt::get(Type::getInt64Ty(M.getContext()), Spacing * (Numbers.size() + 1));
    Numbers[&F] = Number;
    F.replaceUsesWithIf(ConstantExpr::getIntToPtr(Number, F.getType()),
                        [](const Use &U) { return !isCallee(U); });
  }
  return Numbers;
}

bool mayCall(const CallInst &Call, const Function &F) {
  return F.getFunctionType() == Call.getFunctionType() &&
         !(isHelper(F) && Call.hasFnAttr(ProgramCallAttribute));
}

void chooseCallee(CallInst &Call, const Numbering &Numbers) {
  BasicBlock *Before = Call.getParent(), *After = Before->splitBasicBlock(&Call);
  auto CreateBlock = [&] {
    return BasicBlock::Create(Call.getContext(), "", Before->getParent(), After);
  };
  Before->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(Before);
  SwitchInst *Choice = Builder.CreateSwitch(
      Builder.CreatePtrToInt(Call.getCalledOperand(), Builder.getInt64Ty()), CreateBlock());
  Builder.SetInsertPoint(Choice->getDefaultDest());
  Builder.CreateIntrinsic(Intrinsic::trap, {});
  Builder.CreateUnreachable();

  PHINode *Result =
      Call.use_empty() ? nullptr : PHINode::Create(Call.getType(), 0, "", After->begin());
  for (auto [F, Number] : Numbers) {
    if (!mayCall(Call, *F))
      continue;
    Builder.SetInsertPoint(CreateBlock());
    Choice->addCase(Number, Builder.GetInsertBlock());
    auto *Direct = cast<CallInst>(Builder.Insert(Call.clone()));
    Direct->setCalledFunction(F);
    Builder.CreateBr(After);
    if (Result)
      Result->addIncoming(Direct, Direct->getParent());
  }
  if (Result)
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

} // namespace

void lowerFunctionPointers(Module &M) {
  Numbering Numbers = numberFunctions(M);
  for (Function &F : M)
    for (CallInst *Call : callsIn(F, [](const CallBase &Each) {
           return !Each.isInlineAsm() && !isa<Function>(Each.getCalledOperand());
         }))
      chooseCallee(*Call, Numbers);
}

} // namespace ferry
