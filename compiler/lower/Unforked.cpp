#include "compiler/lower/Unforked.h"

#include "compiler/reader/Clang.h"
#include "compiler/reader/Regions.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char UnforkedAttribute[] = "ferry-unforked";

Function *copy(Function &Original) {
  ValueToValueMapTy Twins;
  Function *Copy = CloneFunction(&Original, Twins);
  Copy->setName(Original.getName() + ".unforked");
  Copy->setVisibility(GlobalValue::DefaultVisibility);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  markAsUnforked(*Copy);
  return Copy;
}

} // namespace

void markAsUnforked(Function &F) { F.addFnAttr(UnforkedAttribute); }

bool isUnforked(const Function &F) { return F.hasFnAttribute(UnforkedAttribute) || isOutlined(F); }

void copyForUnforkedCallers(Module &M) {
  DenseMap<Function *, Function *> Replacements;
  for (Function &Caller : M) // This comes to the copies too.
    for (CallInst *Call : isUnforked(Caller) ? callsIn(Caller, "") : CallList()) {
      Function *Callee = Call->getCalledFunction();
      if (!Callee || isUnforked(*Callee) || isHelper(*Callee) || Callee->isInterposable() ||
          Callee->hasOptNone())
        continue;
      Function *&Known = Replacements[Callee];
      if (!Known)
        Known = reaches(*Callee, mayFork) ? copy(*Callee) : Callee;
      Call->setCalledFunction(Known);
    }
}

} // namespace ferry
