/// \file
/// `ferry env` and `ferry flags`, which set a plain Clang up for Ferry. Both print shell text.
#include "tools/ferry/Commands.h"
#include "tools/toolchain/Flags.h"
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

llvm::Expected<Toolchain> toolchainFor(StringRef Command, CommandArguments Arguments) {
  if (!Arguments.empty())
    return llvm::createStringError("'ferry " + Command + "' takes no arguments, but got '" +
                                   Arguments.front() + "'; FERRY_CLANG chooses the Clang");
  return findDefaultToolchain();
}

} // namespace

// Only PATH carries the set-up. CPATH, LIBRARY_PATH and CCC_OVERRIDE_OPTIONS would also reach other
// compilers, and builds without offload.
llvm::Error runEnv(CommandArguments Arguments) {
  llvm::Expected<Toolchain> Tools = toolchainFor("env", Arguments);
  if (!Tools)
    return Tools.takeError();
  std::string Links = shellWord(Tools->Prefix + ClangLinkFolder.str());
  llvm::outs() << "export FERRY_CLANG=" << shellWord(Tools->Name) << ";\n"
               << "case \"$PATH\" in " << Links << ":*) ;; *) export PATH=" << Links
               << ":\"$PATH\" ;; esac\n";
  return llvm::Error::success();
}

llvm::Error runFlags(CommandArguments Arguments) {
  llvm::Expected<Toolchain> Tools = toolchainFor("flags", Arguments);
  if (!Tools)
    return Tools.takeError();
  Flags Added = offloadFlags(*Tools, {.Links = true, .MayChooseDebugInfo = true, .NamesGpu = true});
  llvm::outs() << llvm::join(llvm::map_range(Added, shellWord), " ") << '\n';
  return llvm::Error::success();
}

} // namespace ferry
