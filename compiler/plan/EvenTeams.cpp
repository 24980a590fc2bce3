#include "compiler/plan/EvenTeams.h"

#include "compiler/lower/Loops.h"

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
      Name.starts_with("__kmpc_for_static_"))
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

bool hasEvenTeams(Function &Kernel) {
  const auto Loops = StaticLoop::distributedIn(Kernel);
  return Loops.size() == 1 && Loops[0].canFlatten() &&
         all_of(Loops[0].innerRegions(), [](const CallInst *Region) {
           const Function &Body = *Region->getCalledFunction();
           int CallsLeft = MostCalls;
           return countLoops(Body) == 1 && callsAreBrief(Body, CallsLeft);
         });
}

} // namespace ferry
