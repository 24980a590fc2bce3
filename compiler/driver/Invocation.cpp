#include "compiler/driver/Invocation.h"

#include "compiler/driver/DefaultTargets.h"
#include "compiler/driver/Flags.h"
#include "compiler/driver/IntelTargets.h"
#include "compiler/driver/LinkProtocol.h"
#include "compiler/driver/Targets.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <sys/mman.h>

using llvm::append_range;
using llvm::StringRef;

namespace ferry {
namespace {

/// Such a flag comes from `ferry flags` or a package file, and would have the plugin run twice.
bool loadsOwnPlugin(StringRef Argument) {
  return Argument.ends_with("/ferry-passes.so") || Argument.ends_with("/ferry-frontend.so") ||
         Argument.ends_with("/ferry-compile.cfg");
}

llvm::Expected<Flags> takeSiteOptions(Options &Chosen) {
  llvm::Expected<Flags> Rest = takeOptions(siteFlags(), Chosen);
  if (!Rest)
    return llvm::createStringError("FERRY_FLAGS: " + llvm::toString(Rest.takeError()));
  return Rest->empty() ? Flags() : withoutUnusedWarnings(*Rest);
}

llvm::Error readArguments(llvm::ArrayRef<std::string> Arguments, Invocation &Plan) {
  if (llvm::Error Err = takeSiteOptions(Plan.Chosen).moveInto(Plan.Arguments))
    return Err;
  llvm::Expected<Flags> Own = takeOptions(Arguments, Plan.Chosen);
  if (!Own)
    return Own.takeError();
  append_range(Plan.Arguments, *Own);
  std::erase_if(Plan.Arguments, loadsOwnPlugin);

  // A library among the site's flags does not turn a precompiled header into a link.
  Plan.Build = classifyArguments(Plan.Arguments);
  Plan.Build.Links = classifyArguments(*Own).Links;
  return llvm::Error::success();
}

void settleTargets(Invocation &Plan) {
  Options &Chosen = Plan.Chosen;
  bool LacksGpus = Chosen.WantsGpu && Chosen.Architectures.empty() &&
                   !namesArchitectureThroughClang(Plan.Arguments);
  // With a target, Clang's preprocessor reads its input several times, which a pipe cannot serve.
  // Build systems probe a compiler that way, and the output is the host's in any case.
  if (Plan.Build.OnlyPreprocesses && llvm::is_contained(Plan.Build.Inputs, "-"))
    Chosen.Triples = Chosen.Architectures = {};
  if (Plan.Build.OnlyPreprocesses || (Chosen.namesTarget() && !LacksGpus))
    return;
  Plan.Notice = "no target was named; the default is " + addDefaultTargets(Plan.Tools, Chosen);
}

llvm::Error checkCode(const Invocation &Plan) {
  const Options &Chosen = Plan.Chosen;
  if (Plan.Build.LtoRefused && !Chosen.Code.empty() && Chosen.Code != "cubin")
    return llvm::createStringError("-fno-offload-lto can give only a cubin; drop it, or use "
                                   "--ferry-code=cubin without -fopenmp-target-jit");
  if (Plan.Build.LtoRefused && !Chosen.Attributes.empty())
    return llvm::createStringError("maxregcount and loadcache are applied by the device link, "
                                   "which -fno-offload-lto leaves out; drop one or the other");
  if (Chosen.Code == "bitcode" && Chosen.Attributes.contains(link::LoadCacheAttribute.str()))
    return llvm::createStringError("bitcode cannot hold a loadcache; drop it, or use "
                                   "--ferry-code=ptx in place of -fopenmp-target-jit");
  return llvm::Error::success();
}

/// Hardening and instrumentation, which Clang refuses for a GPU or cannot link there.
bool isForHostAlone(StringRef Option) {
  return Option.starts_with("-fcf-protection") || Option.starts_with("-finstrument-function") ||
         Option.starts_with("-fzero-call-used-regs");
}

/// Clang reads a source once for the host and once for each target, which a pipe cannot serve.
llvm::Expected<std::string> keepStandardInput() {
  const auto Source = llvm::MemoryBuffer::getSTDIN();
  if (!Source)
    return llvm::createFileError("standard input", Source.getError());
  const int Copy = memfd_create("stdin", 0);
  if (Copy < 0)
    return llvm::createFileError("standard input", llvm::errnoAsErrorCode());
  llvm::raw_fd_ostream(Copy, /*shouldClose=*/false) << (*Source)->getBuffer();
  return "/dev/fd/" + std::to_string(Copy);
}

llvm::Error adaptArguments(Invocation &Plan) {
  Flags Adapted;
  for (StringRef Before; const std::string &Argument : Plan.Arguments) {
    const bool IsValue = takesSeparateValue(std::exchange(Before, Argument));
    if (!IsValue && isForHostAlone(Argument))
      Adapted.emplace_back("-Xarch_host");
    Adapted.push_back(Argument);
    if (IsValue || Argument != "-" || Plan.Build.OnlyPreprocesses)
      continue;
    if (llvm::Error Err = keepStandardInput().moveInto(Adapted.back()))
      return Err;
    Adapted.emplace_back("-iquote.");
  }
  Plan.Arguments = std::move(Adapted);
  return llvm::Error::success();
}

} // namespace

Flags Invocation::clangArguments() const {
  Flags All = offloadFlags(Tools, Build);
  Flags Added = Targets; // They too may go unused, as for an assembly file.
  append_range(Added, optionFlags(Tools, Chosen, Build));
  append_range(All, withoutUnusedWarnings(Added));
  append_range(All, Arguments);
  return All;
}

std::vector<Flags> Invocation::trialLinks(const std::string &Output) const {
  if (!Build.MakesObjects || !Build.NamesGpu || !Chosen.asksAboutCode())
    return {};
  std::vector<Flags> Links;
  for (StringRef Source : Build.Inputs) {
    Invocation Trial = *this;
    Trial.Build.Links = true;
    if (Build.Output.empty())
      Trial.Build.Output = llvm::sys::path::stem(Source).str() + ".o";
    std::erase_if(Trial.Arguments, [](StringRef Argument) { return !Argument.starts_with("-O"); });
    append_range(Trial.Arguments, Flags{"-shared", Trial.Build.Output, "-o", Output});
    Links.push_back(Trial.clangArguments());
  }
  return Links;
}

llvm::Expected<Invocation> planInvocation(const Toolchain &Tools,
                                          llvm::ArrayRef<std::string> Arguments) {
  Invocation Plan{Tools};
  if (llvm::Error Err = readArguments(Arguments, Plan))
    return Err;
  if (Plan.Build.Links && Plan.Build.IsStatic)
    return llvm::createStringError("a program that offloads loads its devices' drivers when it "
                                   "runs, so it cannot be linked with -static; drop it");
  settleTargets(Plan);
  if (llvm::Error Err = targetFlags(Tools, Plan.Chosen).moveInto(Plan.Targets))
    return Err;
  Plan.Build.NamesGpu = classifyArguments(Plan.Targets).NamesGpu;
  if (llvm::is_contained(Plan.Chosen.Triples, SpirvTriple)) {
    llvm::Expected<Flags> ForIntel = spirvFlags(Tools, Plan.Build.LtoRefused);
    if (!ForIntel)
      return ForIntel.takeError();
    append_range(Plan.Targets, *ForIntel);
  }
  if (llvm::Error Err = checkCode(Plan))
    return Err;
  if (llvm::Error Err = adaptArguments(Plan))
    return Err;
  return Plan;
}

llvm::Expected<Flags> argumentsWithoutOffload(const Toolchain &Tools,
                                              llvm::ArrayRef<std::string> Arguments) {
  Invocation Plan{Tools};
  // A library among the site's flags would turn a query such as -v into a link.
  llvm::Error Err = classifyArguments(respellIntelOptions(Arguments)).HasInput
                        ? readArguments(Arguments, Plan)
                        : takeOptions(Arguments, Plan.Chosen).moveInto(Plan.Arguments);
  if (Err)
    return Err;
  Flags All = hostFlags(Tools);
  append_range(All, Plan.Arguments);
  return All;
}

} // namespace ferry
