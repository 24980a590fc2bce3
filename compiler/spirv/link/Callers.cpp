#include "compiler/spirv/link/Callers.h"

#include "compiler/spirv/link/Support.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"

using namespace llvm;

namespace ferry {

FunctionSet functionsThatNeed(Module &M, StringRef Name) {
  FunctionSet Found;
  SetVector<User *> Reached;
  if (GlobalValue *Needed = M.getNamedValue(Name))
    Reached.insert(Needed);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (User *U : Reached[Next]->users()) {
      auto *I = dyn_cast<Instruction>(U);
      Reached.insert(I ? I->getFunction() : U);
      if (I)
        Found.insert(I->getFunction());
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
