/// \file
/// `ferry env` and `ferry flags`, which set a plain Clang up for Ferry. Both print shell text.
#include "tools/ferry/BuildCommands.h"
#include "base/Diagnostics.h"
#include "base/ShellWord.h"
#include "compiler/driver/Flags.h"
#include "compiler/driver/Invocation.h"
#include "compiler/driver/Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace ferry {
namespace {

/// Without arguments there is no target, so that the user's own can follow.
llvm::Expected<Flags> flagsFor(const Toolchain &Tools, CommandArguments Arguments) {
  if (Arguments.empty())
    return offloadFlags(Tools, {.Links = true, .NamesGpu = true});
  llvm::Expected<Invocation> Plan =
      planInvocation(Tools, Flags(Arguments.begin(), Arguments.end()));
  if (!Plan)
    return Plan.takeError();
  if (!Plan->Build.Inputs.empty())
    return llvm::createStringError("'ferry flags' takes only options, but got '" +
                                   Plan->Build.Inputs.front() + "'; FERRY_CLANG chooses the Clang");
  if (Plan->Chosen.ReportsRegions)
    tell("-Minfo has no effect here; only ferry-cc and ferry-c++ print that report");
  if (!Plan->Notice.empty())
    tell(Plan->Notice);
  Plan->Build.Links = true;
  return Plan->clangArguments();
}

} // namespace

// Only PATH carries the set-up. CPATH, LIBRARY_PATH and CCC_OVERRIDE_OPTIONS would also reach other
// compilers, and builds without offload.
llvm::Error runEnv(CommandArguments Arguments) {
  if (!Arguments.empty())
    return llvm::createStringError("'ferry env' takes no arguments, but got '%s'; FERRY_CLANG "
                                   "chooses the Clang",
                                   Arguments.front());
  llvm::Expected<Toolchain> Tools = findDefaultToolchain();
  if (!Tools)
    return Tools.takeError();
  std::string Links = shellWord(Tools->Prefix + ClangLinkFolder.str());
  llvm::outs() << "export FERRY_CLANG=" << shellWord(Tools->Name) << ";\n"
               << "case \"$PATH\" in " << Links << ":*) ;; *) export PATH=" << Links
               << ":\"$PATH\" ;; esac\n";
  return llvm::Error::success();
}

llvm::Error runFlags(CommandArguments Arguments) {
  llvm::Expected<Toolchain> Tools = findDefaultToolchain();
  if (!Tools)
    return Tools.takeError();
  llvm::Expected<Flags> Added = flagsFor(*Tools, Arguments);
  if (!Added)
    return Added.takeError();
  llvm::outs() << llvm::join(llvm::map_range(*Added, shellWord), " ") << '\n';
  return llvm::Error::success();
}

} // namespace ferry
