#include "tools/toolchain/Flags.h"

#include "llvm/ADT/STLExtras.h"

using llvm::append_range;

namespace ferry {
namespace {

Flags withoutUnusedWarnings(Flags Added) {
  Added.insert(Added.begin(), "--start-no-unused-arguments");
  Added.emplace_back("--end-no-unused-arguments");
  return Added;
}

/// Searched last, so that a Clang with an omp.h of its own keeps it.
Flags headerFlags(const Toolchain &Tools) {
  return {"-idirafter" + Tools.Prefix + "/include",
          "-idirafter" + Tools.Prefix + "/lib/ferry/include"};
}

Flags compileFlags(const Toolchain &Tools) {
  // Line tables make Clang pass source locations and the names of mapped variables to the runtime.
  // On the device they would make ptxas stop optimising.
  return {"-fopenmp", "-fpass-plugin=" + Tools.supportFolder() + "/ferry-passes.so", "-Xarch_host",
          "-gline-tables-only"};
}

Flags gpuFlags(const Toolchain &Tools) {
  return {"-foffload-lto", "-Wno-unknown-cuda-version",
          "--libomptarget-nvptx-bc-path=" + Tools.supportFolder()};
}

Flags linkFlags(const Toolchain &Tools) {
  std::string Search = "-L" + Tools.supportFolder();
  // Clang names libomp first, but Ferry must precede it to stand in for some of its functions.
  // The path goes through -Xlinker because -Wl, would split it at commas.
  return {Search,     "-Xoffload-linker",
          Search,     "-Wl,--push-state,--no-as-needed,-lomptarget,--pop-state",
          "-Xlinker", "-rpath",
          "-Xlinker", Tools.Prefix + "/lib"};
}

} // namespace

Flags offloadFlags(const Toolchain &Tools, const Request &Build) {
  Flags Added = headerFlags(Tools);
  append_range(Added, compileFlags(Tools));
  if (Build.NamesGpu)
    append_range(Added, gpuFlags(Tools));
  if (Build.Links)
    append_range(Added, linkFlags(Tools));
  // Clang 19 takes the host's line tables as a wish to debug the device link too. At -O0 ptxas
  // would then make slower code, and warn that it has no debug information.
  if (Build.Links && Tools.Version == "19" && !Build.MayChooseDebugInfo)
    append_range(Added, Flags{"-Xoffload-linker", "-g0"});
  return withoutUnusedWarnings(std::move(Added));
}

Flags hostFlags(const Toolchain &Tools) { return withoutUnusedWarnings(headerFlags(Tools)); }

} // namespace ferry
