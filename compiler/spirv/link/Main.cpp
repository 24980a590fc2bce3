/// \file
/// spirv-link FILE... -o IMAGE [--ocloc=OPTIONS]
///
/// Clang's link step runs a program of this name on the device code for Intel GPUs. Ferry's takes
/// bitcode, and writes the image of abi/SpirvImage.h.
#include "abi/SpirvImage.h"
#include "base/Diagnostics.h"
#include "base/Files.h"
#include "compiler/spirv/link/Ocloc.h"
#include "compiler/spirv/link/Pipeline.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace ferry;
using namespace llvm;

namespace {

struct Options {
  std::vector<std::string> Inputs;
  std::string Output;
  std::optional<std::string> Ocloc;
};

Expected<Options> readOptions(ArrayRef<const char *> Arguments) {
  Options Found;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Word = Arguments[I];
    if (Word == "-o" && I + 1 < Arguments.size())
      Found.Output = Arguments[++I];
    else if (Word.consume_front("--ocloc="))
      Found.Ocloc = Found.Ocloc.value_or("") + " " + Word.str();
    else if (!Word.starts_with("-"))
      Found.Inputs.push_back(Word.str());
    else if (!Word.starts_with("-L") && !Word.starts_with("-l")) // Clang has searched these.
      return createStringError("the link for Intel GPUs has no option '" + Word + "'");
  }
  if (Found.Output.empty())
    return createStringError("spirv-link is a step of ferry-cc and ferry-c++; run one of those");
  return Found;
}

std::string imageOf(const LinkedProgram &Program, ArrayRef<NativeCode> Natives) {
  std::vector<abi::SpirvRecord> Records{{abi::SpirvRecord::Module, "", Program.Spirv}};
  for (const auto &[Device, Code] : Natives)
    Records.push_back({abi::SpirvRecord::Native, Device, Code});
  for (const auto &[Name, Value] : Program.Table)
    Records.push_back({abi::SpirvRecord::Symbol, Name, Value});
  return abi::writeSpirvImage(Records);
}

Error run(ArrayRef<const char *> Arguments) {
  Expected<Options> Chosen = readOptions(Arguments);
  if (!Chosen)
    return Chosen.takeError();
  std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  Expected<LinkedProgram> Program =
      linkProgram(Chosen->Inputs, (sys::path::parent_path(Self) + "/ferry-spirv-support.bc").str());
  if (!Program)
    return Program.takeError();

  std::vector<NativeCode> Natives;
  if (const std::optional<std::string> &Ocloc = Chosen->Ocloc)
    if (Error Failure = compileAheadOfTime(Program->Spirv, *Ocloc).moveInto(Natives))
      return Failure;
  return writeWholeFile(Chosen->Output, imageOf(*Program, Natives));
}

} // namespace

int main(int Count, const char **Values) {
  return exitStatus(run(ArrayRef(Values + 1, Values + Count)));
}
