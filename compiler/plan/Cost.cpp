#include "compiler/plan/Cost.h"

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
      hasRole(Call, {Role::StaticLoop, Role::EndStaticLoop, Role::Plumbing}))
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

} // namespace ferry
