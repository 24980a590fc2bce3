/// \file
/// Runs Clang with Ferry's flags in front of the user's. Built twice, for C and for C++. The name
/// that it is called by decides how:
///   ferry-cc, ferry-c++   always build for offload, with default targets if need be
///   clang, clang++-19...  reached through `ferry env`; change only builds that ask for OpenMP
#include "base/Diagnostics.h"
#include "compiler/driver/Flags.h"
#include "compiler/driver/IntelTargets.h"
#include "compiler/driver/Running.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace ferry;
using llvm::StringRef;

namespace {

constexpr char Help[] = R"(usage: %1$s [OPTION]... FILE...

Runs Clang with -fopenmp and the flags that offload through Ferry.

  --offload-arch=sm_80,sm_90   NVIDIA architectures; the code also runs on newer GPUs
  -fopenmp-targets=TRIPLE,...  nvptx64, spirv64-intel, or x86_64-pc-linux-gnu for the CPU device
  -fopenmp-targets=spir64_gen -Xs "-device pvc"
                               Intel GPUs, compiled ahead of time
  --ferry-code=cubin|ptx|both  Quick start-up, quick builds, or any newer GPU too (the default)
  -fopenmp-target-jit          Keep LLVM bitcode, and compile it when the program runs
  --offload-jobs=N             Compile the kernels on N threads when linking
  -gpu=LIST, -ta=tesla:LIST    ccXX, cudaX.Y, [no]fastmath, [no]flushz, [no]fma, maxregcount:N,
                               loadcache:L1|L2, [no]lineinfo, [no]unroll, keep, pin
  -acc                         Compile OpenACC's directives too
  -Minfo=accel                 Describe each target region

FERRY_CLANG chooses the Clang. FERRY_FLAGS holds flags that go before those of each command.

Examples:
  %1$s -O3 app.%2$s -o app
  %1$s -O3 -gpu=cc80,cc90,fastmath -Minfo=accel app.%2$s -o app
  %1$s -O3 --offload-arch=sm_80 -fopenmp-targets=x86_64-pc-linux-gnu app.%2$s -o app

Every other option is Clang's:

)";

int buildForOffload(const Toolchain &Tools, const std::string &Program, const Flags &Arguments) {
  llvm::Expected<Invocation> Plan = planInvocation(Tools, Arguments);
  if (!Plan)
    return exitStatus(Plan.takeError());
  return build(Program, *Plan);
}

int actAsWrapper(const Toolchain &Tools, const std::string &Program, const Flags &Arguments) {
  Flags Own = respellIntelOptions(Arguments);
  Flags WithSite = respellIntelOptions(siteFlags());
  llvm::append_range(WithSite, Own);
  if (classifyArguments(Own).HasInput && !classifyArguments(WithSite).OpenMPRefused)
    return buildForOffload(Tools, Program, Arguments);
  llvm::Expected<Flags> All = argumentsWithoutOffload(Tools, Arguments);
  return exitStatus(All ? execute(Program, *All) : All.takeError());
}

int actAsClang(const Toolchain &Tools, const std::string &Program, const Flags &Arguments) {
  Request Build = classifyArguments(respellIntelOptions(Arguments));
  if (Build.HasInput && Build.OpenMP && !Build.KernelLanguage &&
      (Build.NamesTarget || llvm::any_of(Arguments, isNvidiaTargetOption)))
    return buildForOffload(Tools, Program, Arguments);
  Flags All = Build.OpenMP ? hostFlags(Tools) : Flags();
  llvm::append_range(All, Arguments);
  return exitStatus(execute(Program, All));
}

int dispatch(const Toolchain &Tools, const Flags &Arguments, bool IsPlainClang) {
  // Program may be a launcher such as ccache, whose own search must not lead back here.
  setenv("PATH", pathWithoutClangLinks().c_str(), /*overwrite=*/1);
  std::string Program = FERRY_COMPILES_CXX ? Tools.clangxx() : Tools.clang();
  // -cc1 and its kin bypass Clang's driver, and must stay the first argument.
  if (!Arguments.empty() && Arguments.front().starts_with("-cc1"))
    return exitStatus(execute(Program, Arguments));
  return (IsPlainClang ? actAsClang : actAsWrapper)(Tools, Program, Arguments);
}

} // namespace

int main(int Count, const char **Values) {
  StringRef Name = llvm::sys::path::filename(Values[0]);
  Flags Arguments(Values + 1, Values + Count);
  bool IsPlainClang = Name.starts_with("clang");
  if (!IsPlainClang && (Arguments == Flags{"--help"} || Arguments == Flags{"-h"})) {
    Arguments = {"--help"};
    std::printf(Help, FERRY_COMPILES_CXX ? "ferry-c++" : "ferry-cc",
                FERRY_COMPILES_CXX ? "cpp" : "c");
    std::fflush(stdout);
  }
  llvm::Expected<Toolchain> Tools =
      IsPlainClang && llvm::isDigit(Name.back()) ? findToolchain(Name) : findDefaultToolchain();
  return Tools ? dispatch(*Tools, Arguments, IsPlainClang) : exitStatus(Tools.takeError());
}
