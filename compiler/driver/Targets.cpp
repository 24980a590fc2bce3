#include "compiler/driver/Targets.h"

#include "compiler/driver/Flags.h"

#include "llvm/ADT/StringExtras.h"

using llvm::is_contained;
using llvm::StringRef;

namespace ferry {
namespace {

/// Those that both this Clang and the device runtime, which needs sm_70, can serve.
Flags knownArchitectures(const Toolchain &Tools) {
  Flags Names{"sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_90a"};
  if (Tools.Version != "19")
    llvm::append_range(Names, Flags{"sm_100", "sm_100a", "sm_101", "sm_101a", "sm_120", "sm_120a"});
  if (Tools.Version == "22")
    llvm::append_range(
        Names, Flags{"sm_88", "sm_103", "sm_103a", "sm_110", "sm_110a", "sm_121", "sm_121a"});
  Names.emplace_back("native");
  return Names;
}

llvm::Error checkTargets(const Toolchain &Tools, const Options &Chosen) {
  Flags Known = knownArchitectures(Tools);
  for (const std::string &Name : Chosen.Architectures)
    if (!is_contained(Known, Name))
      return llvm::createStringError("'" + Name +
                                     "' is not an architecture that Ferry can build for "
                                     "with clang-" +
                                     Tools.Version + "; choose from " + llvm::join(Known, ", ") +
                                     ". Code for one of these also runs on newer GPUs");
  for (StringRef Triple : Chosen.Triples)
    if (!is_contained({"nvptx64", "x86_64", "spirv64"}, Triple.split('-').first))
      return llvm::createStringError("'" + Triple +
                                     "' is not a target of Ferry; choose from "
                                     "nvptx64, spirv64-intel, x86_64-pc-linux-gnu");
  return llvm::Error::success();
}

std::string joinOnce(const Flags &Names) {
  return llvm::join(std::set(Names.begin(), Names.end()), ",");
}

} // namespace

Flags forNvptxOnly(const llvm::Twine &Flag) {
  return {"-Xopenmp-target=" + NvptxTriple.str(), Flag.str()};
}

bool namesArchitectureThroughClang(llvm::ArrayRef<std::string> Arguments) {
  return llvm::any_of(Arguments, [](StringRef Argument) {
    return Argument.starts_with("-march=sm_") || Argument.starts_with("--offload-arch=");
  });
}

std::string nearestArchitecture(const Toolchain &Tools, const std::string &Name) {
  bool IsTooNew = !is_contained(knownArchitectures(Tools), Name) &&
                  StringRef(Name).compare_numeric("sm_90") > 0;
  return IsTooNew ? "sm_90" : Name;
}

llvm::Expected<Flags> targetFlags(const Toolchain &Tools, const Options &Chosen) {
  if (llvm::Error Err = checkTargets(Tools, Chosen))
    return Err;
  std::string Architectures = "--offload-arch=" + joinOnce(Chosen.Architectures);
  Flags Triples = Chosen.Triples;
  bool NamesNvptx =
      std::erase_if(Triples, [](StringRef Name) { return Name.starts_with("nvptx"); });
  if (Triples.empty() && !NamesNvptx && !Chosen.Architectures.empty())
    return Flags{Architectures};
  if (NamesNvptx || !Chosen.Architectures.empty())
    Triples.push_back(NvptxTriple.str());
  if (Triples.empty())
    return Flags();

  Flags Added{"-fopenmp-targets=" + joinOnce(Triples)};
  // Clang 22 would give a plain --offload-arch to each of the triples.
  if (!Chosen.Architectures.empty())
    llvm::append_range(Added, forNvptxOnly(Architectures));
  return Added;
}

} // namespace ferry
