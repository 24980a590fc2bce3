#include "compiler/spirv/link/Pipeline.h"

#include "compiler/spirv/AddressSpaces.h"
#include "compiler/spirv/Handover.h"
#include "compiler/spirv/link/Atomics.h"
#include "compiler/spirv/link/Backend.h"
#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Contexts.h"
#include "compiler/spirv/link/FunctionPointers.h"
#include "compiler/spirv/link/Integers.h"
#include "compiler/spirv/link/Limits.h"
#include "compiler/spirv/link/Printing.h"
#include "compiler/spirv/link/Rounds.h"
#include "compiler/spirv/link/Simplify.h"
#include "compiler/spirv/link/Support.h"
#include "compiler/spirv/link/Traps.h"
#include "compiler/spirv/link/Variables.h"

#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ferry {
namespace {

Expected<std::unique_ptr<Module>> readFlat(StringRef Path, LLVMContext &Context) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Path, Problem, Context);
  if (!M)
    return createStringError("cannot read the device code in '" + Path + "' (" +
                             Problem.getMessage() + "); compile with ferry-cc or ferry-c++");
  flattenAddressSpaces(*M);
  return M;
}

/// The linker itself reports the cause of a failure.
Error merge(Module &Program, std::unique_ptr<Module> Part, Linker::Flags Flags) {
  for (NamedMDNode &Node : make_early_inc_range(Part->named_metadata()))
    Node.eraseFromParent();
  Part->setTargetTriple(Program.getTargetTriple());
  if (Linker::linkModules(Program, std::move(Part), Flags))
    return createStringError("cannot link the device code for Intel GPUs");
  return Error::success();
}

Error linkInput(Module &Program, StringRef Path) {
  Expected<std::unique_ptr<Module>> Part = readFlat(Path, Program.getContext());
  if (!Part)
    return Part.takeError();
  if (!(*Part)->getNamedMetadata(LoweredMark))
    return createStringError("'" + (*Part)->getSourceFileName() +
                             "' was not compiled for Ferry; compile it with ferry-cc or ferry-c++");
  return merge(Program, std::move(*Part), Linker::None);
}

Error linkSupport(Module &Program, StringRef Path) {
  Expected<std::unique_ptr<Module>> Part = readFlat(Path, Program.getContext());
  if (!Part)
    return Part.takeError();
  for (Function &F : **Part)
    if (!F.isDeclaration() && F.getName() != "__ferry_print_text")
      markAsHelper(F);
  if (Error Failure = merge(Program, std::move(*Part), Linker::LinkOnlyNeeded))
    return Failure;
  for (GlobalObject &Object : Program.global_objects())
    if (!Object.isDeclaration() && Object.hasHiddenVisibility()) {
      Object.setVisibility(GlobalValue::DefaultVisibility);
      Object.setLinkage(GlobalValue::InternalLinkage);
    }
  inlineHelpers(Program, [](const CallBase &) { return true; });
  return Error::success();
}

void optimise(Module &M) {
  runPasses(M, "globaldce");
  lowerFunctionPointers(M);
  separateContexts(M);
  keepPrintsApart(M);
  inlineNeedsOf(M, WaitName);
  runPasses(M, "default<O2>");
  waitInSpinLoops(M);
  inlineNeedsOf(M, WaitName);
  runPasses(M, "globaldce,function(lower-switch)");
}

/// Replaces what Intel GPUs lack, in flat code.
Error lower(Module &M, StringRef Support) {
  for (Function &F : M)
    widenIntegers(F);
  if (Error Failure = checkInstructions(M))
    return Failure;
  if (Error Failure = simplifyPrints(M))
    return Failure;
  lowerTraps(M);
  simplifyCalls(M);
  if (Error Failure = buildRounds(M))
    return Failure;
  for (Function &F : M)
    lowerAtomics(F);
  if (Error Failure = linkSupport(M, Support))
    return Failure;
  simplifyCalls(M);
  runPasses(M, "globaldce");
  simplifyRecursion(M);
  return checkDefinitions(M);
}

/// Says that the addresses which a kernel is given are global.
void placeParameters(Function &Kernel) {
  for (IntToPtrInst *Cast : instructionsOf<IntToPtrInst>(Kernel))
    if (isa<Argument>(Cast->getOperand(0))) {
      IRBuilder<> Builder(Cast);
      Value *Global = Builder.CreateIntToPtr(Cast->getOperand(0), Builder.getPtrTy(SpirvGlobal));
      replace(*Cast, Builder.CreateAddrSpaceCast(Global, Cast->getType()));
    }
}

void legalise(Module &M) {
  for_each(M, realignLocals);
  runPasses(M, "function(instsimplify,lower-switch,fix-irreducible,unreachableblockelim)");
  initialisePointersAtRunTime(M);
  spreadAddressSpaces(M);
  lowerPrints(M);
  for (Function &F : M)
    if (isSpirvKernel(F))
      placeParameters(F);
  runPasses(M, "function(infer-address-spaces,dce),globaldce");
  convertUsersOfConstantsToInstructions(SmallVector<Constant *>(make_pointer_range(M.globals())));
  for (Function &F : M)
    simplifyPointers(F);
}

} // namespace

Expected<LinkedProgram> linkProgram(ArrayRef<std::string> Inputs, StringRef Support) {
  LLVMContext Context;
  Module M("program", Context);
  flattenAddressSpaces(M);
  for (const std::string &Path : Inputs)
    if (Error Failure = linkInput(M, Path))
      return Failure;

  LinkedProgram Result{.Table = defineInterface(M)};
  optimise(M);
  if (Error Failure = lower(M, Support))
    return Failure;
  legalise(M);
  listSymbols(M, Result.Table);
  if (Error Failure = emitSpirv(M).moveInto(Result.Spirv))
    return Failure;
  return Result;
}

} // namespace ferry
