#include "compiler/plan/Cost.h"

#include "compiler/ir/Operations.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

/// The most calls that are followed. It also ends recursion.
constexpr int MostCalls = 256;

size_t countLoops(const Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return BackEdges.size();
}

bool callsAreBrief(const Function &F, int &CallsLeft);

bool isBrief(const CallBase &Call, int &CallsLeft) {
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&Call))
    return isa<Constant>(Copy->getLength());
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return false;
  const StringRef Name = Callee->getName();
  if (Callee->isIntrinsic() || Name.starts_with("__nv") || Name.starts_with("omp_get_") ||
      hasRole(Call, {Role::StaticLoop, Role::EndStaticLoop}))
    return true;
  --CallsLeft;
  return !Callee->isDeclaration() && CallsLeft >= 0 && countLoops(*Callee) == 0 &&
         callsAreBrief(*Callee, CallsLeft);
}

bool callsAreBrief(const Function &F, int &CallsLeft) {
  return all_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return !Call || isBrief(*Call, CallsLeft);
  });
}

/// ptxas calls a subroutine for these, and what lives across a call cannot use all the registers.
bool callsForDivision(const Instruction &I) {
  return I.getOpcode() == Instruction::FDiv || isLongDivision(I);
}

} // namespace

Verdict hasBriefIterations(Function &Kernel) {
  for (const Region &Inner : Region::in(Kernel)) {
    int CallsLeft = MostCalls;
    if (countLoops(Inner.body()) != 1)
      return Verdict::no("an iteration holds a loop");
    if (!callsAreBrief(Inner.body(), CallsLeft))
      return Verdict::no("an iteration makes a call that may take long");
  }
  return Verdict::yes();
}

Verdict needsFewRegisters(Function &Kernel) {
  constexpr ptrdiff_t MaxOperations = 40; // About half of these go to the bounds of the loops.
  if (Kernel.hasOptNone())
    return Verdict::no("it is not optimised");
  ptrdiff_t Operations = 0;
  for (Function *Body : kernelAndRegions(Kernel)) {
    if (any_of(instructions(Body), callsForDivision))
      return Verdict::no("it divides");
    Operations += count_if(instructions(Body), IsaPred<BinaryOperator>);
  }
  return Operations <= MaxOperations ? Verdict::yes() : Verdict::no("it computes much");
}

} // namespace ferry
