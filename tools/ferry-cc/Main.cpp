/// \file
/// Runs Clang with Ferry's flags in front of the user's. Built twice, for C and for C++. The name
/// that it is called by decides how:
///   ferry-cc, ferry-c++   always build for offload, with default targets if need be
///   clang, clang++-19...  reached through `ferry env`; change only builds that ask for OpenMP
#include "tools/toolchain/Arguments.h"
#include "tools/toolchain/DefaultTargets.h"
#include "tools/toolchain/Diagnostics.h"
#include "tools/toolchain/Flags.h"
#include "tools/toolchain/Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

using namespace ferry;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {

Flags wrapperFlags(const Toolchain &Tools, Request Build) {
  if (!Build.HasInput || Build.OpenMPRefused)
    return hostFlags(Tools);
  // With a target, Clang's preprocessor reads its input several times, which a pipe cannot serve.
  // Build systems probe a compiler that way, and the output is the host's in any case.
  if (Build.NamesTarget || Build.OnlyPreprocesses)
    return offloadFlags(Tools, Build);

  DefaultTargets Targets = findDefaultTargets(Tools);
  if (Build.Links)
    tell("no target was named; the default is " + Targets.Explanation);
  Build.NamesGpu = Targets.AreGpus;
  Flags Added = offloadFlags(Tools, Build);
  Added.insert(Added.end() - 1, Targets.Flag); // It too may go unused, as for an assembly file.
  return Added;
}

Flags plainClangFlags(const Toolchain &Tools, const Request &Build) {
  if (Build.offloadsOpenMP())
    return offloadFlags(Tools, Build);
  return Build.OpenMP ? hostFlags(Tools) : Flags();
}

/// Returns only on failure.
llvm::Error execute(const std::string &Program, const Flags &Added,
                    ArrayRef<const char *> Arguments) {
  std::vector<const char *> Command{Program.c_str()};
  for (const std::string &Flag : Added)
    Command.push_back(Flag.c_str());
  llvm::append_range(Command, Arguments);
  Command.push_back(nullptr);

  // Program may be a launcher such as ccache, whose own search must not lead back here.
  setenv("PATH", pathWithoutClangLinks().c_str(), /*overwrite=*/1);
  execv(Program.c_str(), const_cast<char *const *>(Command.data()));
  return llvm::createStringError("cannot run %s: %s", Program.c_str(), std::strerror(errno));
}

llvm::Error runClang(StringRef Name, ArrayRef<const char *> Arguments) {
  bool IsPlainClang = Name.starts_with("clang");
  llvm::Expected<Toolchain> Tools =
      IsPlainClang && llvm::isDigit(Name.back()) ? findToolchain(Name) : findDefaultToolchain();
  if (!Tools)
    return Tools.takeError();

  std::string Program = FERRY_COMPILES_CXX ? Tools->clangxx() : Tools->clang();
  // -cc1 and its kin bypass Clang's driver, and must stay the first argument.
  if (!Arguments.empty() && StringRef(Arguments.front()).starts_with("-cc1"))
    return execute(Program, {}, Arguments);

  Request Build = classifyArguments(Arguments);
  return execute(Program,
                 IsPlainClang ? plainClangFlags(*Tools, Build) : wrapperFlags(*Tools, Build),
                 Arguments);
}

} // namespace

int main(int Count, const char **Values) {
  StringRef Name = llvm::sys::path::filename(Values[0]);
  return exitStatus(runClang(Name, ArrayRef(Values + 1, Values + Count)));
}
