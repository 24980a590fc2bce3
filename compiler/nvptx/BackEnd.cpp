#include "compiler/nvptx/BackEnd.h"

#include "compiler/nvptx/BlindAtomics.h"
#include "compiler/nvptx/PtxRepairs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace ferry::ptx {

void startBackEnd(ArrayRef<StringRef> Options) {
  static const codegen::RegisterCodeGenFlags Flags;
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  // Clang's tools have checked these, and know some that the back end does not.
  for (StringRef Option : Options)
    if (cl::getRegisteredOptions().count(Option.ltrim('-').split('=').first)) {
      std::string Text = Option.str();
      std::array Arguments{"ferry", Text.c_str()};
      cl::ParseCommandLineOptions(Arguments.size(), Arguments.data());
    }
}

std::string ptxFeature(const Module &M) {
  StringRef Newest;
  for (const Function &F : M)
    for (StringRef Feature : split(F.getFnAttribute("target-features").getValueAsString(), ','))
      if (Feature.starts_with("+ptx") && Feature.compare_numeric(Newest) > 0)
        Newest = Feature;
  return Newest.str();
}

Expected<std::unique_ptr<TargetMachine>> createMachine(const Module &M, StringRef Architecture,
                                                       StringRef Feature, char Level) {
  std::string Problem;
  const Target *BackEnd = TargetRegistry::lookupTarget(M.getTargetTriple(), Problem);
  if (!BackEnd)
    return createStringError(Problem);
  return std::unique_ptr<TargetMachine>(BackEnd->createTargetMachine(
      M.getTargetTriple(), Architecture, Feature,
      codegen::InitTargetOptionsFromCodeGenFlags(Triple(M.getTargetTriple())), Reloc::PIC_,
      std::nullopt, CodeGenOpt::parseLevel(Level).value_or(CodeGenOptLevel::Default)));
}

Expected<std::string> emit(Module &M, TargetMachine &Machine) {
  SmallString<0> Ptx;
  raw_svector_ostream Stream(Ptx);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Machine.getTargetTriple()));
  if (Machine.addPassesToEmitFile(Passes, Stream, nullptr, CodeGenFileType::AssemblyFile))
    return createStringError("this LLVM cannot emit PTX");
  Passes.run(M);
  return blindAtomics(repair(Ptx));
}

} // namespace ferry::ptx
