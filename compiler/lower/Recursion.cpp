#include "compiler/lower/Recursion.h"

#include "abi/KernelAbi.h"
#include "compiler/ir/Variables.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

bool mayRecurse(Module &M) {
  auto IsIndirect = [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->isIndirectCall();
  };
  if (any_of(M, [&](const Function &F) { return any_of(instructions(F), IsIndirect); }))
    return true;
  CallGraph Graph(M);
  for (auto Component = scc_begin(&Graph); !Component.isAtEnd(); ++Component)
    if (Component.hasCycle())
      return true;
  return false;
}

} // namespace

void noteRecursion(Module &M) {
  if (mayRecurse(M))
    publishConstant(M, ConstantInt::get(Type::getInt32Ty(M.getContext()), 1),
                    abi::RecursionMarkName);
}

} // namespace ferry
