/// \file
/// `ferry env` and `ferry flags`, which set a plain Clang up for Ferry. Both print shell text.
#include "tools/ferry/Commands.h"
#include "tools/toolchain/Diagnostics.h"
#include "tools/toolchain/Flags.h"
#include "tools/toolchain/Invocation.h"
#include "tools/toolchain/Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using llvm::StringRef;

namespace ferry {
namespace {

/// Text as one word of a POSIX shell. Plain words stay bare, so that $(ferry flags) needs no eval.
std::string shellWord(StringRef Text) {
  auto IsPlain = [](char C) {
    return llvm::isAlnum(C) || !llvm::isASCII(C) || StringRef("+,-./:=@_").contains(C);
  };
  if (llvm::all_of(Text, IsPlain))
    return Text.str();
  llvm::SmallVector<StringRef> Pieces;
  Text.split(Pieces, '\'');
  return "'" + llvm::join(Pieces, R"('\'')") + "'";
}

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
