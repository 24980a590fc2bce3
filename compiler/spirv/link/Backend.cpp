#include "compiler/spirv/link/Backend.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace ferry {
namespace {

/// The back end may ask for this although every format is in constant memory. Drivers that do not
/// know it would refuse the module.
constexpr StringLiteral NeedlessExtension = "SPV_EXT_relaxed_printf_string_address_space";

void dropNeedlessExtension(std::string &Binary) {
  constexpr size_t Word = 4, HeaderBytes = 5 * Word;
  constexpr uint16_t OpExtension = 10, OpCapability = 17;
  for (size_t At = HeaderBytes, Bytes = 0;; At += Bytes) {
    uint16_t Operation = support::endian::read16le(&Binary[At]);
    Bytes = Word * support::endian::read16le(&Binary[At + 2]);
    if (Operation == OpExtension && &Binary[At + Word] == NeedlessExtension)
      Binary.erase(At, std::exchange(Bytes, 0));
    else if (Operation != OpExtension && Operation != OpCapability)
      return;
  }
}

std::unique_ptr<TargetMachine> createMachine() {
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  std::string Extensions =
      "-spirv-ext=+SPV_EXT_shader_atomic_float_add,+" + NeedlessExtension.str();
  // A loop's result in closed form can need integers of 65 bits.
  const char *Options[] = {"spirv-link", "-replexitval=never", Extensions.c_str()};
  cl::ParseCommandLineOptions(std::size(Options), Options);
  Triple Spirv("spirv64v1.2-unknown-unknown");
  std::string Problem;
  return std::unique_ptr<TargetMachine>(TargetRegistry::lookupTarget(Spirv, Problem)
                                            ->createTargetMachine(Spirv, "", "", {}, std::nullopt,
                                                                  std::nullopt,
                                                                  CodeGenOptLevel::None));
}

TargetMachine &machine() {
  static const std::unique_ptr<TargetMachine> Machine = createMachine();
  return *Machine;
}

} // namespace

void runPasses(Module &M, StringRef Passes) {
  M.setTargetTriple(machine().getTargetTriple());
  PipelineTuningOptions Tuning; // The driver's compiler knows better what suits its GPU.
  Tuning.LoopUnrolling = Tuning.LoopInterleaving = false;
  Tuning.LoopVectorization = Tuning.SLPVectorization = false;
  PassBuilder Builder(&machine(), Tuning);

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  TargetLibraryInfoImpl NoLibrary(M.getTargetTriple());
  NoLibrary.disableAllFunctions();
  Functions.registerPass([&] { return TargetLibraryAnalysis(NoLibrary); });
  Builder.registerLoopAnalyses(Loops);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerModuleAnalyses(Modules);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);

  ModulePassManager Pipeline;
  cantFail(Builder.parsePassPipeline(Pipeline, Passes));
  Pipeline.run(M, Modules);
}

Expected<std::string> emitSpirv(Module &M) {
  std::string Problem;
  if (raw_string_ostream Stream(Problem); verifyModule(M, &Stream))
    return createStringError("cannot build for Intel GPUs, which is a bug in Ferry: " + Problem);
  M.setDataLayout(machine().createDataLayout());
  SmallString<0> Binary;
  raw_svector_ostream Stream(Binary);
  legacy::PassManager Passes;
  machine().addPassesToEmitFile(Passes, Stream, nullptr, CodeGenFileType::ObjectFile);
  Passes.run(M);
  std::string Spirv(Binary);
  dropNeedlessExtension(Spirv);
  return Spirv;
}

} // namespace ferry
