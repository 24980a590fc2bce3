#include "compiler/driver/Flags.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::append_range;

namespace ferry {
namespace {

/// Searched last, so that a Clang with an omp.h of its own keeps it.
Flags headerFlags(const Toolchain &Tools) {
  return {"-idirafter" + Tools.Prefix + "/include",
          "-idirafter" + Tools.Prefix + "/lib/ferry/include"};
}

Flags compileFlags(const Toolchain &Tools) {
  // Line tables make Clang pass source locations and the names of mapped variables to the runtime.
  // On the device they would make ptxas stop optimising.
  return {"-fopenmp", "-fpass-plugin=" + Tools.supportFolder() + "/ferry-passes.so",
          "-fplugin=" + Tools.supportFolder() + "/ferry-frontend.so", "-Xarch_host",
          "-gline-tables-only"};
}

Flags gpuFlags(const Toolchain &Tools) {
  return {"-foffload-lto", "-Wno-unknown-cuda-version",
          "--libomptarget-nvptx-bc-path=" + Tools.supportFolder(),
          "-B" + Tools.Prefix + "/lib/ferry/assemble", gpuHeaderFlag(Tools)};
}

Flags linkFlags(const Toolchain &Tools) {
  std::string Search = "-L" + Tools.supportFolder();
  // Clang names libomp first, but Ferry must precede it to stand in for some of its functions.
  // The path goes through -Xlinker because -Wl, would split it at commas.
  return {Search,
          "-Xoffload-linker",
          Search,
          "-Wl,--push-state,--no-as-needed,-lomptarget,--pop-state,-u,__ferry_mark,-lferry-mark",
          "-Xlinker",
          "-rpath",
          "-Xlinker",
          Tools.Prefix + "/lib"};
}

/// The link of each architecture is a run of Clang, of which Option becomes an argument.
Flags innerClangOption(const Toolchain &Tools, const std::string &Option,
                       llvm::StringRef Triple = NvptxTriple) {
  if (Tools.Version == "19")
    return {"-Xoffload-linker-" + Triple.str(), Option};
  return {"-Xlinker", "--device-compiler=" + Triple.str() + "=" + Option};
}

/// Puts compiler/nvptx/link/ in place of Clang's nvlink wrapper.
Flags deviceLinkFlags(const Toolchain &Tools) {
  Flags Added{"--offload-link"};
  Flags Inner{"-B" + Tools.supportFolder() + "/link", "-Qunused-arguments"};
  if (Tools.Version == "19") {
    // Clang 19 would go from LTO straight to ptxas. This has it pass the optimised bitcode on, for
    // the CPU device too, whose image is a shared library.
    append_range(Added, Flags{"-Xlinker", "--clang-backend", "-Xoffload-linker", "-fPIC",
                              "-Xoffload-linker", "-Qunused-arguments"});
    append_range(Inner, Flags{"-flto", "-Xclang", "-disable-llvm-passes"});
  }
  for (const std::string &Option : Inner)
    append_range(Added, innerClangOption(Tools, Option));
  return Added;
}

/// For the CPU device's link.
Flags cpuLinkFlags(const Toolchain &Tools, const Request &Build) {
  Flags Inner, Added;
  llvm::SmallString<128> Clang;
  std::ignore = llvm::sys::fs::real_path(Tools.clang(), Clang);
  const std::string Prefix =
      llvm::sys::path::parent_path(llvm::sys::path::parent_path(Clang)).str();
  // Its objects may be bitcode, which GNU's linker reads only with a plugin that conda lacks.
  if (Build.Sanitizes)
    Inner.push_back("--ld-path=" + Tools.Prefix + "/lib/ferry/sanitized-ld");
  else if (!llvm::sys::fs::exists(Prefix + "/lib/LLVMgold.so"))
    Inner.emplace_back("-fuse-ld=lld");
  // This link reads no configuration file, and that is where conda's Clang has its C library.
  if (const std::string Root = Prefix + "/x86_64-conda-linux-gnu/sysroot";
      llvm::sys::fs::exists(Root))
    Inner.push_back("--sysroot=" + Root);
  for (const std::string &Option : Inner)
    for (const char *Triple : {CpuTriple, "x86_64-unknown-linux-gnu"})
      append_range(Added, innerClangOption(Tools, Option, Triple));
  return Added;
}

} // namespace

std::string gpuHeaderFlag(const Toolchain &Tools) {
  return "-isystem" + Tools.Prefix + "/lib/ferry/include/gpu";
}

Flags withoutUnusedWarnings(Flags Added) {
  Added.insert(Added.begin(), "--start-no-unused-arguments");
  Added.emplace_back("--end-no-unused-arguments");
  return Added;
}

Flags deviceLinkOption(const Toolchain &Tools, const llvm::Twine &Option) {
  Flags Added = innerClangOption(Tools, "-Xlinker");
  append_range(Added, innerClangOption(Tools, Option.str()));
  return Added;
}

Flags offloadFlags(const Toolchain &Tools, const Request &Build) {
  Flags Added = headerFlags(Tools);
  append_range(Added, compileFlags(Tools));
  if (Build.NamesGpu)
    append_range(Added, gpuFlags(Tools));
  if (Build.Links)
    append_range(Added, linkFlags(Tools));
  if (Build.Relocates)
    Added.push_back("-B" + Tools.Prefix + "/lib/ferry/relocatable");
  if (Build.Links)
    append_range(Added, cpuLinkFlags(Tools, Build));
  if (Build.usesFerrysLink())
    append_range(Added, deviceLinkFlags(Tools));
  return withoutUnusedWarnings(std::move(Added));
}

Flags hostFlags(const Toolchain &Tools) { return withoutUnusedWarnings(headerFlags(Tools)); }

} // namespace ferry
