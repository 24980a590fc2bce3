#include "compiler/spirv/Handover.h"

#include "compiler/ir/Calls.h"
#include "compiler/spirv/AddressSpaces.h"
#include "compiler/spirv/MathCalls.h"

using namespace llvm;

namespace ferry {
namespace {

/// Clang makes aliases of constructors, through which the passes would not see.
void bypassAliases(Module &M) {
  for (GlobalAlias &Alias : M.aliases())
    if (!Alias.isInterposable())
      Alias.replaceAllUsesWith(Alias.getAliasee());
}

void markProgramCalls(Function &F) {
  for (CallInst *Call : callsIn(F, [](const CallBase &Each) { return Each.isIndirectCall(); }))
    Call->addFnAttr(Attribute::get(F.getContext(), ProgramCallAttribute));
}

void postponeOptimisation(Function &F) {
  for (auto Kind : {Attribute::AlwaysInline, Attribute::OptimizeForSize, Attribute::MinSize,
                    Attribute::OptimizeForDebugging})
    F.removeFnAttr(Kind);
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::OptimizeNone);
}

} // namespace

Error lowerForSpirv(Module &M, Module &Runtime, function_ref<Error()> Lower) {
  if (Error Failure = Runtime.materializeAll())
    return Failure;
  flattenAddressSpaces(Runtime);
  DataLayout Clangs = M.getDataLayout();
  flattenAddressSpaces(M);
  bypassAliases(M);
  for (Function &F : M) {
    markProgramCalls(F);
    callMathLibrary(F);
  }

  Error Result = Lower();

  for (Function &F : M)
    if (!F.isDeclaration())
      postponeOptimisation(F);
  M.getOrInsertNamedMetadata(LoweredMark);
  M.setDataLayout(Clangs); // Clang checks that it is still there.
  return Result;
}

} // namespace ferry
