#include "compiler/lower/Recursion.h"

#include "abi/KernelAbi.h"
#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Kernels.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Constants.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {
namespace {

bool hasCycle(Module &M) {
  CallGraph Graph(M);
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      return true;
  return false;
}

bool callsIndirectly(Function &F) {
  return !callsIn(F, [](const CallBase &Call) { return Call.isIndirectCall(); }).empty();
}

/// Whether another file could call F, and F another file.
bool mayBeInCycleOfFiles(const Function &F) {
  return !F.hasLocalLinkage() && !isKernel(F) && reaches(F, isOpaque);
}

} // namespace

void noteRecursion(Module &M) {
  Constant *One = ConstantInt::get(Type::getInt32Ty(M.getContext()), 1);
  if (any_of(M, callsIndirectly) || hasCycle(M))
    publishConstant(M, One, abi::RecursionMarkName);
  else if (Triple(M.getTargetTriple()).isNVPTX() && any_of(M, mayBeInCycleOfFiles))
    publishConstant(M, One, abi::CrossingMarkName);
}

void settleRecursion(Module &Program) {
  GlobalVariable *Mark = Program.getNamedGlobal(abi::CrossingMarkName);
  if (!Mark || hasCycle(Program))
    return;
  removeFromUsedLists(Program, [&](const Constant *Each) { return Each == Mark; });
  Mark->removeDeadConstantUsers();
  Mark->eraseFromParent();
}

} // namespace ferry
