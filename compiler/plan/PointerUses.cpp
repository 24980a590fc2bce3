#include "compiler/plan/PointerUses.h"

#include "compiler/reader/Regions.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

class Walk {
public:
  explicit Walk(function_ref<bool(const Instruction &)> Skip) : Skip(Skip) {}

  PointerUses from(const Value &Pointer) {
    follow(Pointer);
    while (!Pending.empty())
      for (const Use &U : Pending.pop_back_val()->uses())
        visit(U);
    return Found;
  }

private:
  void follow(const Value &Pointer) {
    if (Seen.insert(&Pointer).second)
      Pending.push_back(&Pointer);
  }

  void visit(const Use &U) {
    const auto &I = *cast<Instruction>(U.getUser());
    if (Skip && Skip(I))
      return;
    if (isa<ICmpInst>(I))
      Found.IsCompared = true;
    else if (isa<GetElementPtrInst, AddrSpaceCastInst, BitCastInst, PHINode, SelectInst>(I))
      follow(I);
    else if (isa<LoadInst>(I))
      Found.Reads = true;
    else if (isa<StoreInst>(I) && U.getOperandNo() == StoreInst::getPointerOperandIndex())
      Found.Writes = true;
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && U.getOperandNo() == 0)
      Found.Reads = Found.Writes = true;
    else if (isa<PtrToIntInst>(I)) // Clang subtracts addresses to find a section's offset.
      (all_of(I.users(), isDifference) ? Found.IsCompared : Found.Escapes) = true;
    else if (isa<ReturnInst>(I))
      visitReturn(*I.getFunction());
    else if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->isArgOperand(&U))
      visitArgument(*Call, Call->getArgOperandNo(&U));
    else
      Found.Escapes = true;
  }

  static bool isDifference(const User *U) {
    const auto *Difference = dyn_cast<BinaryOperator>(U);
    return Difference && Difference->getOpcode() == Instruction::Sub &&
           all_of(Difference->operands(), IsaPred<PtrToIntInst>);
  }

  void visitReturn(const Function &F) {
    Returning.insert(&F);
    for (const CallBase *Call : Entered)
      if (Call->getCalledFunction() == &F)
        follow(*Call);
  }

  void visitArgument(const CallBase &Call, unsigned Index) {
    Found.EntersRegion |= isRegion(Call);
    const Function *Callee = Call.getCalledFunction();
    if (Call.isLifetimeStartOrEnd())
      return;
    if (Call.isByValArgument(Index))
      Found.Reads = true;
    else if (isa<MemIntrinsic>(Call))
      (Index == 0 ? Found.Writes : Found.Reads) = true;
    else if (!Callee || isOpaque(Call) || Index >= Callee->arg_size() ||
             (Callee->isDeclaration() && Call.getType()->isPointerTy()))
      Found.Escapes = true;
    else if (Callee->isDeclaration())
      Found.Reads = Found.Writes = true;
    else
      enter(Call, *Callee->getArg(Index));
  }

  void enter(const CallBase &Call, const Argument &Parameter) {
    Entered.push_back(&Call);
    follow(Parameter);
    if (Returning.contains(Parameter.getParent()))
      follow(Call);
  }

  function_ref<bool(const Instruction &)> Skip;
  PointerUses Found;
  SmallVector<const Value *> Pending;
  SmallPtrSet<const Value *, 16> Seen;
  SmallVector<const CallBase *> Entered;
  SmallPtrSet<const Function *, 4> Returning;
};

} // namespace

PointerUses findUses(const Value &Pointer, function_ref<bool(const Instruction &)> Skip) {
  return Walk(Skip).from(Pointer);
}

} // namespace ferry
