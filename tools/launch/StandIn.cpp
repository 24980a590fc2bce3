#include "tools/launch/StandIn.h"

#include "base/Files.h"
#include "compiler/driver/Toolchain.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"

#include <cstdlib>

using llvm::StringRef;
namespace fs = llvm::sys::fs;

namespace ferry {
namespace {

constexpr llvm::StringLiteral LlvmLibrary = "libomptarget.so.";

/// What a program and its libraries want of LLVM's libomptarget.
struct Wants {
  std::string Version;              ///< As "19.1"; empty if they do not link it.
  std::vector<std::string> Missing; ///< Its functions that Ferry lacks.
};

/// Empty for a script, or wherever ldd has nothing to say.
std::string askLoader(StringRef Program) {
  llvm::ErrorOr<std::string> Ldd = llvm::sys::findProgramByName("ldd", {"/usr/bin", "/bin"});
  llvm::SmallString<128> Answer;
  if (!Ldd || fs::createTemporaryFile("ferry-ldd", "txt", Answer))
    return {};
  llvm::FileRemover Remove(Answer);
  llvm::sys::ExecuteAndWait(*Ldd, {"ldd", "-r", "--", Program}, std::nullopt,
                            {"", Answer.str(), Answer.str()});
  return llvm::expectedToOptional(readWholeFile(Answer)).value_or("");
}

Wants wantsOf(StringRef Program) {
  Wants Found;
  std::string Answer = askLoader(Program);
  for (StringRef Line : llvm::split(Answer, '\n')) {
    Line = Line.trim();
    if (Line.consume_front(LlvmLibrary))
      Found.Version = Line.split(' ').first;
    else if (Line.consume_front("undefined symbol: ") && Line.contains(", version VERS1.0"))
      Found.Missing.push_back(Line.split(',').first.str());
  }
  return Found;
}

/// The loader ignores the environment for a program that gains privileges.
bool changesUser(StringRef Program) {
  llvm::ErrorOr<fs::perms> Rights = fs::getPermissions(Program);
  return Rights && (*Rights & (fs::set_uid_on_exe | fs::set_gid_on_exe));
}

llvm::Error check(StringRef Program, const Wants &Needed) {
  auto Refuse = [&](const llvm::Twine &Why) {
    return llvm::createStringError("cannot put Ferry under '" + Program + "': " + Why +
                                   "; build it with ferry-cc or ferry-c++");
  };
  if (Needed.Version != "19.1" && Needed.Version != "22.1")
    return Refuse("it needs " + LlvmLibrary + Needed.Version +
                  ", and Ferry stands in only for LLVM 19's and 22's");
  if (!Needed.Missing.empty())
    return Refuse("it calls " + llvm::join(Needed.Missing, ", ") + ", which only LLVM's has");
  if (changesUser(Program))
    return Refuse("it is set-user-ID or set-group-ID");
  return llvm::Error::success();
}

/// An empty part of a search path would mean the current folder.
void setList(const char *Name, StringRef First, StringRef Second) {
  setenv(Name, (First + (First.empty() || Second.empty() ? "" : ":") + Second).str().c_str(), 1);
}

} // namespace

llvm::Error standInForLlvm(StringRef Program) {
  // The search path reaches every program below a script or a launcher, and harms no other.
  std::string Folder = findPrefix() + "/lib/ferry/llvm";
  bool FitsInPath = Folder.find_first_of(":;") == std::string::npos;
  if (FitsInPath)
    setList("LD_LIBRARY_PATH", Folder, std::getenv("LD_LIBRARY_PATH"));
  Wants Needed = wantsOf(Program);
  if (Needed.Version.empty())
    return llvm::Error::success();
  if (llvm::Error Err = check(Program, Needed))
    return Err;
  if (!FitsInPath)
    return llvm::createStringError("the loader cannot search '" + Folder +
                                   "'; move Ferry to a path with no ':' or ';'");
  // Preloading also overrules a DT_RPATH, and puts Ferry ahead of libomp, as ferry-cc would. The
  // stand-in takes these names out again.
  setList("LD_PRELOAD", std::getenv("LD_PRELOAD"),
          "libferry-preload.so:libferry-preload-" + Needed.Version.substr(0, 2) + ".so");
  return llvm::Error::success();
}

} // namespace ferry
