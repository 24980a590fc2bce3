/// \file
/// `ferry-translate BITCODE LIBRARY` turns linked code for an NVIDIA GPU into a shared library for
/// this processor, which the emulator's driver runs.
#include "compiler/ir/Variables.h"
#include "test/emulator/translate/Checks.h"
#include "test/emulator/translate/Contents.h"
#include "test/emulator/translate/Instructions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace ferry::emulator;

namespace {

Expected<std::unique_ptr<TargetMachine>> createMachine(const Triple &For, StringRef Processor) {
  std::string Problem;
  const Target *BackEnd = TargetRegistry::lookupTarget(For, Problem);
  if (!BackEnd)
    return createStringError(Problem);
  return std::unique_ptr<TargetMachine>(BackEnd->createTargetMachine(
      For, Processor, "", {}, Reloc::PIC_, std::nullopt, CodeGenOptLevel::None));
}

/// Runs the steps of NVIDIA's back end whose results the host library or the code depends on.
Error startNvidiasBackEnd(Module &M) {
  auto Machine = createMachine(M.getTargetTriple(), "sm_90");
  if (!Machine)
    return Machine.takeError();
  for (Function &F : M) // As PTX spells it, since a constructor's name becomes part of a global's.
    if (F.hasLocalLinkage())
      F.setName(join(split(F.getName(), '.'), "_$_"));
  PassBuilder Builder(Machine->get());
  ModuleAnalysisManager Analyses;
  Builder.registerModuleAnalyses(Analyses);
  ModulePassManager Passes;
  if (Error Failure =
          Builder.parsePassPipeline(Passes, "nvptx-lower-ctor-dtor,nvvm-reflect,globaldce"))
    return Failure;
  Passes.run(M, Analyses);
  return Error::success();
}

void retarget(Module &M, const TargetMachine &Host) {
  StripDebugInfo(M);
  for (StringRef Name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"})
    if (GlobalVariable *List = M.getNamedGlobal(Name))
      List->eraseFromParent();
  for (StringRef Name : {"vprintf", "malloc", "free", "__assertfail"})
    if (Function *F = M.getFunction(Name); F && F->isDeclaration())
      F->setName("emulated_" + Name);
  for (GlobalVariable &Variable : M.globals())
    if (Variable.isDeclaration() && Variable.getAddressSpace() == ferry::SharedAddressSpace)
      Variable.setName("emulated_dynamic_shared");
  for (GlobalObject &Each : M.global_objects())
    if (Each.isDeclaration()) {
      Each.setVisibility(GlobalValue::DefaultVisibility);
      Each.setDSOLocal(false);
    }
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttr("target-cpu");
    F.removeFnAttr("target-features");
    addChecks(F);
    replaceInstructions(F);
  }
  addContents(M);
  M.setTargetTriple(Host.getTargetTriple());
  M.setDataLayout(Host.createDataLayout());
}

Error emitObject(Module &M, TargetMachine &Host, StringRef Path) {
  std::error_code Failure;
  raw_fd_ostream Stream(Path, Failure);
  if (Failure)
    return createFileError(Path, Failure);
  legacy::PassManager Passes;
  if (verifyModule(M, &errs()) ||
      Host.addPassesToEmitFile(Passes, Stream, nullptr, CodeGenFileType::ObjectFile))
    return createStringError("the translation is not valid");
  Passes.run(M);
  return Error::success();
}

/// Several processes may translate the same bitcode at once, so Library appears whole.
Error writeLibrary(Module &M, TargetMachine &Host, StringRef Library, StringRef Driver) {
  SmallString<128> Draft;
  sys::fs::createUniquePath(Library + ".%%%%%%%%", Draft, false);
  const std::string Object = (Draft + ".o").str();
  if (Error Failure = emitObject(M, Host, Object))
    return Failure;
  const ErrorOr<std::string> Linker = sys::findProgramByName("cc");
  const bool Linked =
      Linker && sys::ExecuteAndWait(*Linker, {*Linker, "-shared", "-nostartfiles", "-o", Draft,
                                              Object, Driver, "-lm"}) == 0;
  if (sys::fs::remove(Object) || !Linked)
    return createStringError("cannot link the translation with cc");
  return errorCodeToError(sys::fs::rename(Draft, Library));
}

} // namespace

int main(int Count, char **Arguments) {
  const ExitOnError Check("gpu-emulator: ");
  if (Count != 3)
    Check(createStringError("usage: ferry-translate BITCODE LIBRARY"));
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();

  LLVMContext Context;
  SMDiagnostic Problem;
  const std::unique_ptr<Module> M = parseIRFile(Arguments[1], Problem, Context);
  if (!M)
    Check(createStringError(Problem.getMessage()));
  Check(startNvidiasBackEnd(*M));
  const std::unique_ptr<TargetMachine> Host =
      Check(createMachine(Triple("x86_64-pc-linux-gnu"), "x86-64-v2"));
  retarget(*M, *Host);
  Check(writeLibrary(*M, *Host, Arguments[2],
                     (sys::path::parent_path(Arguments[0]) + "/libcuda.so.1").str()));
}
