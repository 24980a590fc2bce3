#include "compiler/plan/PointerUses.h"

#include "compiler/reader/Regions.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace ferry {
namespace {

class Walk {
public:
  explicit Walk(function_ref<bool(const Instruction &)> Skip, bool ThroughVariables = false)
      : Skip(Skip), ThroughVariables(ThroughVariables) {}

  PointerUses from(const Value &Pointer) {
    follow(Pointer);
    while (!Pending.empty())
      for (const Use &U : Pending.pop_back_val()->uses())
        visit(U);
    PointerUses All = Found;
    All.Reads |= !Loads.empty();
    return All;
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
      Loads.push_back(&I);
    else if (isa<StoreInst>(I) && U.getOperandNo() == StoreInst::getPointerOperandIndex())
      Found.Writes = true;
    else if (isa<StoreInst>(I) && ThroughVariables && isa<AllocaInst>(I.getOperand(1)))
      visitVariable(*I.getOperand(1));
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && U.getOperandNo() == 0)
      Found.Reads = Found.Writes = true;
    else if (const auto *Number = dyn_cast<PtrToIntInst>(&I))
      (isOnlySubtracted(*Number) ? Found.IsCompared : Found.Escapes) = true;
    else if (isa<ReturnInst>(I))
      visitReturn(*I.getFunction());
    else if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->isArgOperand(&U))
      visitArgument(*Call, Call->getArgOperandNo(&U));
    else
      Found.Escapes = true;
  }

  void visitVariable(const Value &Variable) {
    Walk Holder(nullptr);
    Holder.from(Variable);
    Found.Escapes |= Holder.Found.Escapes || Holder.Found.Reads;
    for (const Instruction *Load : Holder.Loads)
      follow(*Load);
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
  bool ThroughVariables;
  PointerUses Found; ///< But for Loads.
  SmallVector<const Instruction *> Loads;
  SmallVector<const Value *> Pending;
  SmallPtrSet<const Value *, 16> Seen;
  SmallVector<const CallBase *> Entered;
  SmallPtrSet<const Function *, 4> Returning;
};

} // namespace

PointerUses findUses(const Value &Pointer, function_ref<bool(const Instruction &)> Skip) {
  return Walk(Skip).from(Pointer);
}

bool isOnlyRead(const Argument &Pointer) { return Walk(nullptr, true).from(Pointer).onlyReads(); }

bool isOnlySubtracted(const PtrToIntInst &Address) {
  return all_of(Address.users(), [](const User *U) {
    return cast<Instruction>(U)->getOpcode() == Instruction::Sub &&
           all_of(U->operands(), IsaPred<PtrToIntInst>);
  });
}

const Value *soleValueOf(const AllocaInst &Variable) {
  for (const User *U : Variable.users())
    if (const auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getPointerOperand() == &Variable)
      return findUses(Variable, [&](const Instruction &I) { return &I == Store; }).onlyReads()
                 ? Store->getValueOperand()
                 : nullptr;
  return nullptr;
}

const Argument *parameterBehind(const Value &Value, unsigned Depth) {
  constexpr unsigned MostDepth = 16;
  if (Depth > MostDepth ||
      (Value.getType()->isIntegerTy() && Value.getType()->getIntegerBitWidth() < 32))
    return nullptr;
  using namespace PatternMatch;
  // Clang passes a small number in a word of 64 bits, once more for each construct.
  llvm::Value *Outer = const_cast<llvm::Value *>(&Value), *Inner = nullptr;
  if (match(Outer, m_ZExt(m_Value(Inner))) || match(Outer, m_Trunc(m_Value(Inner))) ||
      match(Outer, m_Or(m_And(m_Value(), m_SpecificInt(~uint64_t{UINT32_MAX})), m_Value(Inner))))
    return parameterBehind(*Inner, Depth + 1);
  const auto *Load = dyn_cast<LoadInst>(&Value);
  const auto *Variable = Load ? dyn_cast<AllocaInst>(Load->getPointerOperand()) : nullptr;
  if (!Variable)
    return dyn_cast<Argument>(&Value);
  const llvm::Value *Held = soleValueOf(*Variable);
  return Held ? parameterBehind(*Held, Depth + 1) : nullptr;
}

} // namespace ferry
