/// \file
/// ferry-jit: compiles the IR of -fopenmp-target-jit to PTX. See abi/JitRequest.h.
#include "abi/JitRequest.h"
#include "base/Files.h"
#include "compiler/nvptx/BackEnd.h"

#include "llvm-c/ErrorHandling.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace ferry;
using namespace llvm;

namespace {

[[noreturn]] void stop(const Twine &Why) {
  errs() << Why << '\n';
  std::_Exit(1);
}

template <typename T> T orStop(Expected<T> Result) {
  if (!Result)
    stop(toString(Result.takeError()));
  return std::move(*Result);
}

/// The number that follows Prefix in Text, or 0.
unsigned numberAfter(StringRef Prefix, StringRef Text) {
  unsigned Number = 0;
  StringRef Rest = Text.split(Prefix).second;
  return Rest.consumeInteger(10, Number) ? 0 : Number;
}

std::unique_ptr<Module> readModule(const char *Path, LLVMContext &Context) {
  const std::string Bytes = orStop(readWholeFile(Path));
  // LLVM does not promise to notice bitcode from a later release.
  std::string Producer = expectedToOptional(getBitcodeProducerString({Bytes, Path})).value_or("");
  if (unsigned Major = numberAfter("LLVM", Producer); Major > LLVM_VERSION_MAJOR)
    stop("the bitcode is from LLVM " + Twine(Major));
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIR({Bytes, Path}, Problem, Context);
  if (!M)
    stop(Problem.getMessage());
  return M;
}

/// The newest that a function was compiled for: this LLVM knows it, and the driver takes its PTX
/// to any later GPU. For an earlier GPU the code must do without newer instructions.
StringRef chooseArchitecture(const Module &M, StringRef Gpu) {
  StringRef Newest;
  for (const Function &F : M)
    if (StringRef Own = F.getFnAttribute("target-cpu").getValueAsString();
        numberAfter("sm_", Own) > numberAfter("sm_", Newest))
      Newest = Own;
  // The suffix `a` ties code to one architecture, and `f` to its family.
  const unsigned Built = numberAfter("sm_", Newest), Found = numberAfter("sm_", Gpu);
  const bool Fits = Newest.ends_with("a")   ? Built == Found
                    : Newest.ends_with("f") ? Built <= Found && Built / 10 == Found / 10
                                            : !Newest.empty() && Built <= Found;
  return Fits ? Newest : Gpu;
}

void save(const char *Path, StringRef Content) {
  if (Error Err = writeWholeFile(Path, Content))
    stop("cannot write " + toString(std::move(Err)));
}

void saveIr(const Module &M, const char *Path) {
  if (!*Path)
    return;
  std::string Text;
  raw_string_ostream(Text) << M;
  save(Path, Text);
}

/// Through LLVM's C interface, whose header takes seconds less to compile.
void optimize(Module &M, const char *Pipeline, TargetMachine &Machine) {
  if (!*Pipeline)
    return;
  if (LLVMErrorRef Err =
          LLVMRunPasses(wrap(&M), Pipeline, reinterpret_cast<LLVMTargetMachineRef>(&Machine),
                        LLVMCreatePassBuilderOptions()))
    stop(LLVMGetErrorMessage(Err));
}

} // namespace

int main(int Count, char **Values) {
  if (Count != jit::ArgumentCount)
    stop("ferry-jit is called by Ferry's library, for programs built with -fopenmp-target-jit");
  LLVMInstallFatalErrorHandler([](const char *Why) { stop(Why); });
  // The device link has run either OpenMPOpt or the passes that take its place.
  ptx::startBackEnd({"-openmp-opt-disable"});
  LLVMContext Context;
  std::unique_ptr<Module> M = readModule(Values[jit::Input], Context);
  auto Machine = orStop(ptx::createMachine(*M, chooseArchitecture(*M, Values[jit::Architecture]),
                                           ptx::ptxFeature(*M), Values[jit::Level][0]));
  M->setDataLayout(Machine->createDataLayout());
  saveIr(*M, Values[jit::IrBefore]);
  optimize(*M, Values[jit::Passes], *Machine);
  saveIr(*M, Values[jit::IrAfter]);
  save(Values[jit::Output], orStop(ptx::emit(*M, *Machine)));
}
