#include "compiler/driver/Options.h"

#include "compiler/driver/Flags.h"
#include "compiler/driver/GpuOptions.h"
#include "compiler/driver/IntelTargets.h"
#include "compiler/driver/LinkProtocol.h"
#include "compiler/driver/NvcOptions.h"
#include "compiler/driver/Targets.h"
#include "compiler/driver/Toolkits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

#include <cstdlib>

using llvm::append_range;
using llvm::createStringError;
using llvm::Error;
using llvm::is_contained;
using llvm::StringRef;

namespace ferry {
namespace {

Error takeCode(StringRef Value, Options &Chosen) {
  Chosen.Code = Value.trim().lower();
  if (is_contained({"cubin", "ptx", "both"}, Chosen.Code))
    return Error::success();
  return createStringError("expected cubin, ptx or both");
}

Error takeJobs(StringRef Value, Options &Chosen) {
  if (Value.trim().getAsInteger(10, Chosen.Jobs) || Chosen.Jobs == 0)
    return createStringError("expected a positive number of jobs");
  return Error::success();
}

Error takeInfo(StringRef Value, Options &Chosen) {
  Chosen.ReportsRegions = true;
  for (const std::string &Topic : listedWords(Value))
    if (!is_contained({"accel", "mp", "all"}, Topic))
      return createStringError("'" + Topic +
                               "' is not a report that Ferry makes; choose accel, "
                               "mp or all, which all describe the target regions");
  return Error::success();
}

Error takeAccelerator(StringRef Value, Options &Chosen) {
  size_t End = std::min(Value.find_first_of(":,"), Value.size());
  if (!is_contained({"tesla", "nvidia"}, Value.take_front(End).trim().lower()))
    return createStringError(
        "expected tesla; the CPU device is -fopenmp-targets=x86_64-pc-linux-gnu");
  Chosen.WantsGpu = true;
  return takeGpuOptions(Value.substr(End + 1), Chosen);
}

Error takeMultiprocessing(StringRef Value, Options &Chosen) {
  Chosen.WantsGpu |= !Value.empty();
  if (Value.empty() || Value.trim().equals_insensitive("gpu"))
    return Error::success();
  return createStringError("expected -mp=gpu, or -mp alone");
}

Error takeOpenAcc(StringRef Value, Options &Chosen) {
  Chosen.OpenAcc = true;
  for (const std::string &Word : listedWords(Value))
    if (Word == "gpu")
      Chosen.WantsGpu = true;
    else
      return createStringError("expected -acc=gpu, or -acc alone; the CPU device is "
                               "-acc -fopenmp-targets=x86_64-pc-linux-gnu");
  return Error::success();
}

Error dropOpenAcc(StringRef, Options &Chosen) {
  Chosen.OpenAcc = false;
  return Error::success();
}

Error takeArchitectures(StringRef Value, Options &Chosen) {
  if (listedWords(Value).empty())
    return createStringError("expected an architecture, such as sm_90");
  append_range(Chosen.Architectures, listedWords(Value));
  return Error::success();
}

Error dropArchitectures(StringRef Value, Options &Chosen) {
  llvm::erase_if(Chosen.Architectures, [&](const std::string &Name) {
    return Value == "all" || is_contained(listedWords(Value), Name);
  });
  return Error::success();
}

Error takeTriples(StringRef Value, Options &Chosen) {
  // Clang would take a bare x86_64 for a machine without an operating system.
  for (const std::string &Triple : listedWords(Value))
    Chosen.Triples.push_back(Triple == "x86_64" ? CpuTriple : Triple);
  return Error::success();
}

// Clang's own JIT mode would leave the CPU device's image as bitcode too, and not look for
// undefined symbols.
Error takeJit(StringRef, Options &Chosen) {
  Chosen.Code = "bitcode";
  return Error::success();
}

Error dropJit(StringRef, Options &Chosen) {
  if (Chosen.Code == "bitcode")
    Chosen.Code.clear();
  return Error::success();
}

Error takeToolkit(StringRef Value, Options &Chosen) {
  Chosen.Toolkit = Value;
  return checkToolkit(Value);
}

struct OptionInfo {
  StringRef Name;
  Error (*Take)(StringRef Value, Options &Chosen);
};

constexpr OptionInfo Table[] = {{"--ferry-code", takeCode},
                                {"--offload-jobs", takeJobs},
                                {"-gpu", takeGpuOptions},
                                {"-ta", takeAccelerator},
                                {"-mp", takeMultiprocessing},
                                {"-Minfo", takeInfo},
                                {"-acc", takeOpenAcc},
                                {"-fopenacc", takeOpenAcc},
                                {"-noacc", dropOpenAcc},
                                {"-fno-openacc", dropOpenAcc},
                                {"--offload-arch", takeArchitectures},
                                {"--no-offload-arch", dropArchitectures},
                                {"-fopenmp-targets", takeTriples},
                                {"--offload-targets", takeTriples},
                                {"-fopenmp-target-jit", takeJit},
                                {"-fno-openmp-target-jit", dropJit},
                                {"--cuda-path", takeToolkit}};

const OptionInfo *findOption(StringRef Argument) {
  const auto *Found = llvm::find_if(Table, [Name = Argument.split('=').first](
                                               const OptionInfo &Row) { return Row.Name == Name; });
  return Found == std::end(Table) ? nullptr : Found;
}

/// A response file that holds none of the options stays one: it may be too long for a command line.
Flags exposeOptions(llvm::ArrayRef<std::string> Arguments) {
  Flags Exposed;
  for (const std::string &Argument : Arguments) {
    Flags Words = expandResponseFiles(Argument);
    append_range(Exposed, llvm::any_of(Words, findOption) ? Words : Flags{Argument});
  }
  return Exposed;
}

Flags linkOptions(const Options &Chosen, const Request &Build) {
  Flags Added;
  if (!Chosen.Code.empty())
    Added.push_back(link::CodeOption.str() + Chosen.Code);
  if (Chosen.Jobs > 1)
    Added.push_back(link::JobsOption.str() + std::to_string(Chosen.Jobs));
  for (const std::string &Argument : Chosen.ForPtxas)
    Added.push_back(link::PtxasOption.str() + Argument);
  for (const auto &[Name, Value] : Chosen.Attributes)
    Added.push_back((link::AttributeOption + Name + "=" + Value).str());
  StringRef Output = Build.Output.empty() ? StringRef("a.out") : Build.Output;
  for (const std::string &Ending : Chosen.Kept)
    Added.push_back((link::KeepOption + Output + Ending).str());
  return Added;
}

Flags openAccFlags(const Toolchain &Tools, const Options &Chosen, const Request &Build) {
  const char *Type =
      Build.NamesGpu && !is_contained(Chosen.Triples, SpirvTriple) ? "nvidia" : "other";
  return {"-D_OPENACC=202211", "-fplugin=" + Tools.supportFolder() + "/ferry-acc.so",
          std::string("-fplugin-arg-ferry_acc-") + Type};
}

} // namespace

bool isNvidiaTargetOption(StringRef Argument) {
  return Argument.starts_with("-gpu=") || Argument.starts_with("-ta=") || Argument == "-mp=gpu";
}

llvm::Expected<Flags> takeOptions(llvm::ArrayRef<std::string> Arguments, Options &Chosen) {
  Flags EarlierTriples = std::exchange(Chosen.Triples, {});
  Flags EarlierArchitectures = std::exchange(Chosen.Architectures, {});
  bool EarlierWish = std::exchange(Chosen.WantsGpu, false);
  Flags Rest;
  StringRef Owner; // The option whose value the next argument is.
  for (const std::string &Argument : respellIntelOptions(exposeOptions(Arguments))) {
    const OptionInfo *Option = Owner.empty() ? findOption(Argument) : nullptr;
    if (Owner == "-Xcuda-ptxas")
      Chosen.ForPtxas.push_back(Argument);
    Owner = Owner.empty() && takesSeparateValue(Argument) ? StringRef(Argument) : "";
    if (!Option)
      Rest.push_back(Argument);
    else if (Error Err = Option->Take(StringRef(Argument).split('=').second, Chosen))
      return createStringError(Argument + ": " + llvm::toString(std::move(Err)));
  }

  // A bare -fopenmp-targets=nvptx64 leaves the choice of architectures open.
  auto IsNvptx = [](StringRef Triple) { return Triple.starts_with("nvptx"); };
  bool NamesOthersOnly = !Chosen.Triples.empty() && llvm::none_of(Chosen.Triples, IsNvptx);
  if (!Chosen.namesTarget()) {
    Chosen.Triples = EarlierTriples;
    Chosen.WantsGpu |= EarlierWish;
  }
  if (Chosen.Architectures.empty() && !NamesOthersOnly && !namesArchitectureThroughClang(Rest))
    Chosen.Architectures = EarlierArchitectures;
  return respellNvcOptions(Rest, Chosen.Toolkit);
}

Flags siteFlags() {
  llvm::BumpPtrAllocator Storage;
  llvm::StringSaver Saver(Storage);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(std::getenv("FERRY_FLAGS"), Saver, Words);
  return {Words.begin(), Words.end()};
}

Flags optionFlags(const Toolchain &Tools, const Options &Chosen, const Request &Build) {
  Flags Added = gpuOptionFlags(Chosen, Build);
  if (Chosen.OpenAcc)
    append_range(Added, openAccFlags(Tools, Chosen, Build));
  if (const std::string Toolkit =
          Chosen.Toolkit.empty() ? condaToolkit(Tools.ClangFolder) : Chosen.Toolkit;
      !Toolkit.empty())
    Added.push_back("--cuda-path=" + Toolkit);
  if (Build.usesFerrysLink())
    for (const std::string &Option : linkOptions(Chosen, Build))
      append_range(Added, deviceLinkOption(Tools, Option));
  return Added;
}

} // namespace ferry
