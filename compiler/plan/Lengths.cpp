#include "compiler/plan/Lengths.h"

#include "compiler/ir/Operations.h"
#include "compiler/reader/Loops.h"

using namespace llvm;

namespace ferry {
namespace {

/// Whether V is a sum of constants and of Into's parameter, which it sets if there is none yet.
bool follows(const Value *V, const Region &Inner, Length &Into, int Depth = 0) {
  constexpr int MostDepth = 24;
  const auto Follows = [&](const Value *Part) { return follows(Part, Inner, Into, Depth + 1); };
  if (isa<ConstantData>(V) || Depth > MostDepth)
    return isa<ConstantData>(V);
  if (const auto *Given = dyn_cast<Argument>(V)) {
    if (Given->getParent() == &Inner.body())
      return Follows(Inner.call().getArgOperand(Given->getArgNo()));
    return Given->getType()->isIntegerTy() &&
           is_contained<const Argument *>({nullptr, Given}, std::exchange(Into.Parameter, Given));
  }
  if (isa<AllocaInst>(V))
    return all_of(V->users(), [&](const User *U) {
      const auto *Store = dyn_cast<StoreInst>(U);
      return !Store || Follows(Store->getValueOperand());
    });
  const auto *I = dyn_cast<Instruction>(V);
  // Clang packs a small number into a word with `and`, `or` and a shift.
  return I &&
         (isa<LoadInst, CastInst>(I) ||
          is_contained({Instruction::Add, Instruction::Sub, Instruction::And, Instruction::Or},
                       I->getOpcode()) ||
          (I->isShift() && equals(I->getOperand(1), 32)) ||
          (I->isIntDivRem() && equals(I->getOperand(1), 1))) &&
         all_of(I->operand_values(), Follows);
}

} // namespace

std::optional<Length> longestInnerLoop(Function &Kernel) {
  Length Longest;
  for (const Region &Inner : Region::in(Kernel))
    for (const StaticLoop &Loop : StaticLoop::worksharedIn(Inner.body())) {
      const Value *Last = Loop.lastIteration();
      if (const auto *Number = dyn_cast_or_null<ConstantInt>(Last))
        Longest.Constant = std::max(Longest.Constant, Number->getZExtValue() + 1);
      else if (!Last || !follows(Last, Inner, Longest) || !Longest.Parameter)
        return std::nullopt;
    }
  return Longest;
}

} // namespace ferry
