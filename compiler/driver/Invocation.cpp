#include "compiler/driver/Invocation.h"

#include "compiler/driver/DefaultTargets.h"
#include "compiler/driver/Flags.h"
#include "compiler/driver/Inputs.h"
#include "compiler/driver/IntelTargets.h"
#include "compiler/driver/LinkProtocol.h"
#include "compiler/driver/Targets.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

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

/// ccache sets this for the compiler that it runs.
bool isRunByCcache() { return std::getenv("CCACHE_DISABLE"); }

void settleTargets(Invocation &Plan) {
  Options &Chosen = Plan.Chosen;
  bool LacksGpus = Chosen.WantsGpu && Chosen.Architectures.empty() &&
                   !namesArchitectureThroughClang(Plan.Arguments);
  // With a target, Clang's preprocessor reads its input several times, which a pipe cannot serve.
  // Build systems probe a compiler that way, and the output is the host's in any case.
  if (Plan.Build.OnlyPreprocesses && llvm::is_contained(Plan.Build.Inputs, "-")) {
    Chosen.Triples = Chosen.Architectures = {};
    return;
  }
  if ((Plan.Build.OnlyPreprocesses && !isRunByCcache()) || (Chosen.namesTarget() && !LacksGpus))
    return;
  Plan.Notice = "no target was named; the default is " + addDefaultTargets(Plan.Tools, Chosen);
}

llvm::Error checkCode(const Invocation &Plan) {
  const Options &Chosen = Plan.Chosen;
  if (Chosen.OpenAcc && Plan.Tools.Version != "22")
    return llvm::createStringError("OpenACC's directives need Clang 22; install it, and leave "
                                   "FERRY_CLANG unset or set it to 22");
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

/// Shows ccache what the environment and the machine add to the command.
Flags ccacheFlags(const Invocation &Plan) {
  const std::string All =
      Plan.Tools.clang() + llvm::join(Plan.Targets, "\n") + llvm::join(siteFlags(), "\n");
  Flags Added{"-Xclang", "-include", "-Xclang", Plan.Tools.Prefix + "/lib/ferry/include/ccache.h"};
  if (Plan.Build.OnlyPreprocesses)
    Added.push_back("-DFERRY_BUILD_DIGEST=\"ferry-" + llvm::utohexstr(llvm::xxh3_64bits(All)) +
                    "\"");
  return Added;
}

} // namespace

Flags Invocation::clangArguments() const {
  Flags All = offloadFlags(Tools, Build);
  Flags Added = Targets; // They too may go unused, as for an assembly file.
  append_range(Added, optionFlags(Tools, Chosen, Build));
  if (isRunByCcache() && (Build.OnlyPreprocesses || Build.MakesObjects))
    append_range(Added, ccacheFlags(*this));
  append_range(All, withoutUnusedWarnings(Added));
  append_range(All, Arguments);
  return All;
}

Flags Invocation::emptyObject(const std::string &Output) const {
  Invocation Empty = *this;
  Empty.Arguments = {"-c", "-xc", "/dev/null", "-w", "-o", Output};
  Empty.Build.Links = false;
  llvm::copy_if(Arguments, std::back_inserter(Empty.Arguments), [](StringRef Argument) {
    return Argument.starts_with("--cuda-path=") || Argument.ends_with("offload-lto");
  });
  return Empty.clangArguments();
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
  if (llvm::Error Err =
          adaptArguments(Plan.Arguments, Plan.Build, Plan.Chosen.OpenAcc).moveInto(Plan.Arguments))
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
  if (Plan.Chosen.OpenAcc && classifyArguments(Plan.Arguments).OpenMPRefused)
    return llvm::createStringError("-acc builds on OpenMP's offloading; drop -fno-openmp");
  Flags All = hostFlags(Tools);
  append_range(All, Plan.Arguments);
  return All;
}

} // namespace ferry
