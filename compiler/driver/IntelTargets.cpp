#include "compiler/driver/IntelTargets.h"

#include "llvm/ADT/StringExtras.h"

using llvm::append_range;
using llvm::is_contained;
using llvm::StringRef;

namespace ferry {
namespace {

/// A step that does not link has no use for them, and must not warn.
Flags oclocOptions(StringRef Options) {
  return {"--start-no-unused-arguments", "-Xoffload-linker-" + SpirvTriple.str(),
          "--ocloc=" + Options.str(), "--end-no-unused-arguments"};
}

bool isIntelTriple(StringRef Triple) {
  return is_contained({"spir64", "spir64_gen", "spirv64"}, Triple.split('-').first.lower());
}

/// The list may end in the options of its last target, as in spir64_gen="-device pvc".
Flags respellTargets(StringRef Option, StringRef Value) {
  auto [List, Options] = Value.split('=');
  Flags Triples, Result;
  for (StringRef Triple : llvm::split(List, ',')) {
    Triple = Triple.trim();
    Triples.push_back(isIntelTriple(Triple) ? SpirvTriple.str() : Triple.str());
    if (Triple.starts_with_insensitive("spir64_gen"))
      Result = oclocOptions(Options);
  }
  if (!Options.empty() && Result.empty())
    Triples.back() += "=" + Options.str(); // No target is called so, as the user will be told.
  Result.push_back(Option.str() + "=" + llvm::join(Triples, ","));
  return Result;
}

} // namespace

Flags respellIntelOptions(llvm::ArrayRef<std::string> Arguments) {
  Flags Result;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Argument = Arguments[I];
    auto [Option, Value] = Argument.split('=');
    if (is_contained({"-fiopenmp", "-qopenmp"}, Argument))
      Result.emplace_back("-fopenmp");
    else if (is_contained({"-fopenmp-targets", "--offload-targets"}, Option))
      append_range(Result, respellTargets(Option, Value));
    else if (is_contained({"-Xs", "-Xopenmp-target-backend"}, Option) && I + 1 < Arguments.size())
      append_range(Result, oclocOptions(Arguments[++I]));
    else
      Result.push_back(Argument.str());
  }
  return Result;
}

llvm::Expected<Flags> spirvFlags(const Toolchain &Tools, bool LtoRefused) {
  if (Tools.Version != "22")
    return llvm::createStringError("Clang " + Tools.Version +
                                   " cannot compile OpenMP for Intel GPUs; install "
                                   "clang-22, and set FERRY_CLANG=clang-22");
  if (LtoRefused)
    return llvm::createStringError("code for Intel GPUs is made when the program is linked, which "
                                   "-fno-offload-lto forbids; drop it");
  // The link step looks for a program named spirv-link, which is not to be SPIRV-Tools' own.
  return Flags{"-foffload-lto",
               gpuHeaderFlag(Tools),
               "-Xopenmp-target=" + SpirvTriple.str(),
               "-nogpulib",
               "-Xlinker",
               "--device-compiler=" + SpirvTriple.str() + "=-B" + Tools.supportFolder()};
}

} // namespace ferry
