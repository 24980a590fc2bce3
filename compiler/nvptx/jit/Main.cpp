/// \file
/// ferry-jit: compiles the IR of -fopenmp-target-jit to PTX. See Request.h.
#include "abi/JitRequest.h"
#include "compiler/nvptx/NarrowStores.h"

#include "llvm-c/Core.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm-c/IRReader.h"
#include "llvm-c/Support.h"
#include "llvm-c/Target.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Support/raw_ostream.h"

#include <array>

using namespace ferry::jit;
using llvm::StringRef;

namespace {

[[noreturn]] void stop(const llvm::Twine &Why) {
  llvm::errs() << Why << '\n';
  std::_Exit(1);
}

/// The number that follows Prefix in Text, or 0.
unsigned numberAfter(StringRef Prefix, StringRef Text) {
  unsigned Number = 0;
  StringRef Rest = Text.split(Prefix).second;
  return Rest.consumeInteger(10, Number) ? 0 : Number;
}

/// LLVM does not promise to notice bitcode from a later release.
void checkProducer(LLVMMemoryBufferRef File) {
  llvm::MemoryBufferRef Bytes({LLVMGetBufferStart(File), LLVMGetBufferSize(File)}, "");
  std::string Producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString(Bytes)).value_or("");
  if (unsigned Major = numberAfter("LLVM", Producer); Major > LLVM_VERSION_MAJOR)
    stop("the bitcode is from LLVM " + llvm::Twine(Major));
}

LLVMModuleRef readModule(const char *Path) {
  LLVMMemoryBufferRef File = nullptr;
  LLVMModuleRef Module = nullptr;
  char *Why = nullptr;
  if (LLVMCreateMemoryBufferWithContentsOfFile(Path, &File, &Why))
    stop(Why);
  checkProducer(File);
  if (LLVMParseIRInContext(LLVMContextCreate(), File, &Module, &Why))
    stop(Why);
  return Module;
}

StringRef attribute(LLVMValueRef Function, StringRef Name) {
  LLVMAttributeRef Found =
      LLVMGetStringAttributeAtIndex(Function, LLVMAttributeFunctionIndex, Name.data(), Name.size());
  unsigned Length = 0;
  const char *Text = Found ? LLVMGetStringAttributeValue(Found, &Length) : "";
  return {Text, Length};
}

struct Target {
  std::string Architecture;
  std::string Features;
};

/// The newest that a function was compiled for: this LLVM knows it, and the driver takes its PTX
/// to any later GPU. For an earlier GPU the code must do without newer instructions.
Target chooseTarget(LLVMModuleRef Module, StringRef Gpu) {
  StringRef Newest;
  unsigned Ptx = 0;
  for (LLVMValueRef Each = LLVMGetFirstFunction(Module); Each; Each = LLVMGetNextFunction(Each)) {
    StringRef Own = attribute(Each, "target-cpu");
    if (numberAfter("sm_", Own) > numberAfter("sm_", Newest))
      Newest = Own;
    Ptx = std::max(Ptx, numberAfter("+ptx", attribute(Each, "target-features")));
  }
  // The suffix `a` ties code to one architecture, and `f` to its family.
  const unsigned Built = numberAfter("sm_", Newest), Found = numberAfter("sm_", Gpu);
  const bool Fits = Newest.ends_with("a")   ? Built == Found
                    : Newest.ends_with("f") ? Built <= Found && Built / 10 == Found / 10
                                            : !Newest.empty() && Built <= Found;
  return {(Fits ? Newest : Gpu).str(), Ptx ? "+ptx" + std::to_string(Ptx) : ""};
}

LLVMTargetMachineRef createMachine(LLVMModuleRef Module, StringRef Gpu, int Level) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMTargetRef Backend = nullptr;
  char *Why = nullptr;
  if (LLVMGetTargetFromTriple(LLVMGetTarget(Module), &Backend, &Why))
    stop(Why);
  Target Chosen = chooseTarget(Module, Gpu);
  return LLVMCreateTargetMachine(Backend, LLVMGetTarget(Module), Chosen.Architecture.c_str(),
                                 Chosen.Features.c_str(), static_cast<LLVMCodeGenOptLevel>(Level),
                                 LLVMRelocDefault, LLVMCodeModelDefault);
}

void saveIr(LLVMModuleRef Module, const char *Path) {
  if (char *Why = nullptr; *Path && LLVMPrintModuleToFile(Module, Path, &Why))
    stop(llvm::Twine("cannot write '") + Path + "': " + Why);
}

void optimize(LLVMModuleRef Module, const char *Pipeline, LLVMTargetMachineRef Machine) {
  if (!*Pipeline)
    return;
  // The device link has run either OpenMPOpt or the passes that take its place.
  std::array Options = {"ferry-jit", "-openmp-opt-disable"};
  LLVMParseCommandLineOptions(Options.size(), Options.data(), "");
  if (LLVMErrorRef Err = LLVMRunPasses(Module, Pipeline, Machine, LLVMCreatePassBuilderOptions()))
    stop(LLVMGetErrorMessage(Err));
}

void savePtx(LLVMModuleRef Module, LLVMTargetMachineRef Machine, const char *Path) {
  LLVMMemoryBufferRef Ptx = nullptr;
  char *Why = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(Machine, Module, LLVMAssemblyFile, &Why, &Ptx))
    stop(Why);
  if (llvm::Error Err = llvm::writeToOutput(Path, [&](llvm::raw_ostream &Out) {
        Out << ferry::ptx::repairNarrowStores({LLVMGetBufferStart(Ptx), LLVMGetBufferSize(Ptx)});
        return llvm::Error::success();
      }))
    stop(llvm::toString(std::move(Err)));
}

} // namespace

int main(int Count, char **Values) {
  if (Count != ArgumentCount)
    stop("ferry-jit is called by Ferry's library, for programs built with -fopenmp-target-jit");
  LLVMInstallFatalErrorHandler([](const char *Why) { stop(Why); });
  LLVMModuleRef Module = readModule(Values[Input]);
  LLVMTargetMachineRef Machine =
      createMachine(Module, Values[Architecture], Values[Level][0] - '0');
  LLVMSetModuleDataLayout(Module, LLVMCreateTargetDataLayout(Machine));
  saveIr(Module, Values[IrBefore]);
  optimize(Module, Values[Passes], Machine);
  saveIr(Module, Values[IrAfter]);
  savePtx(Module, Machine, Values[Output]);
}
