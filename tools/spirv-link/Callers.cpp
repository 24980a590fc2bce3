#include "tools/spirv-link/Callers.h"

#include "tools/spirv-link/Support.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"

using namespace llvm;

namespace ferry {

FunctionSet functionsThatNeed(Module &M, StringRef Name) {
  FunctionSet Found;
  SmallVector<User *> Pending;
  if (GlobalValue *Needed = M.getNamedValue(Name))
    Pending.push_back(Needed);
  while (!Pending.empty())
    for (User *U : Pending.pop_back_val()->users()) {
      auto *I = dyn_cast<Instruction>(U);
      if (!I)
        Pending.push_back(U);
      else if (Found.insert(I->getFunction()).second)
        Pending.push_back(I->getFunction());
    }
  return Found;
}

FunctionSet recursiveFunctions(Module &M) {
  FunctionSet Found;
  CallGraph Graph(M);
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      for (CallGraphNode *Node : *Component)
        Found.insert(Node->getFunction());
  return Found;
}

void inlineNeedsOf(Module &M, StringRef Name) {
  FunctionSet Needing = functionsThatNeed(M, Name), Recursive = recursiveFunctions(M);
  for (Function &F : M)
    if (isSpirvKernel(F))
      inlineCalls(F, [&](const CallBase &Call) {
        return Needing.contains(Call.getCalledFunction()) &&
               !Recursive.contains(Call.getCalledFunction());
      });
}

} // namespace ferry
