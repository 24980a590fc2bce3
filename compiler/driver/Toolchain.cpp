#include "compiler/driver/Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <cstdlib>
#include <optional>

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace ferry {
namespace {

/// The versions that this Ferry has a pass plugin for, oldest first.
constexpr StringRef Versions[] = {FERRY_CLANG_VERSIONS};

std::string versionChoices() {
  return "clang-" + llvm::join(llvm::ArrayRef(Versions), " or clang-");
}

llvm::SmallVector<StringRef> foldersWithoutClangLinks() {
  llvm::SmallVector<StringRef> Folders;
  StringRef(std::getenv("PATH")).split(Folders, ':');
  llvm::erase_if(Folders, [](StringRef Folder) { return Folder.ends_with(ClangLinkFolder); });
  return Folders;
}

std::optional<Toolchain> findInFolders(StringRef Version, llvm::ArrayRef<StringRef> Folders) {
  for (StringRef Folder : Folders) {
    Toolchain Candidate{findPrefix(), Version.str(), Folder.str(), "clang-" + Version.str()};
    // A link to the wrapper itself would run for ever.
    if (fs::can_execute(Candidate.clang()) &&
        !fs::equivalent(Candidate.clang(), Candidate.Prefix + "/bin/ferry-cc"))
      return Candidate;
  }
  return std::nullopt;
}

/// The version in Name, as "19". A plain clang has that of the clang-N which is the same file.
std::string versionOf(StringRef Name) {
  std::string FileName = path::filename(Name).lower();
  if (FileName != "clang" && FileName != "clang++") {
    StringRef Version = FileName;
    if (!Version.consume_front("clang-"))
      Version.consume_front("clang++-");
    return Version.str();
  }
  llvm::ErrorOr<std::string> Program =
      llvm::sys::findProgramByName(Name, foldersWithoutClangLinks());
  for (StringRef Version : Versions)
    if (Program && fs::equivalent(*Program, path::parent_path(*Program) + "/clang-" + Version))
      return Version.str();
  return "";
}

} // namespace

// LLVM's own bin/ has clang-N and clang++. Only packagers add clang++-N.
std::string Toolchain::clangxx() const {
  std::string Versioned = ClangFolder + "/clang++-" + Version;
  std::string Plain = ClangFolder + "/clang++";
  return !fs::exists(Versioned) && fs::equivalent(Plain, clang()) ? Plain : Versioned;
}

std::string findPrefix() {
  std::string Executable = fs::getMainExecutable(nullptr, nullptr);
  return path::parent_path(path::parent_path(Executable)).str();
}

llvm::Expected<Toolchain> findToolchain(StringRef Name) {
  std::string Version = versionOf(Name);
  if (!llvm::is_contained(Versions, Version))
    return llvm::createStringError("'" + Name + "' is not a Clang that this Ferry supports; use " +
                                   versionChoices());

  StringRef Folder = path::parent_path(Name);
  auto Found = Folder.empty() ? findInFolders(Version, foldersWithoutClangLinks())
                              : findInFolders(Version, Folder);
  if (!Found)
    return llvm::createStringError("there is no clang-" + Version + " in " +
                                   (Folder.empty() ? "PATH" : Folder) +
                                   "; install it, or choose another Clang");
  if (!Folder.empty())
    Found->Name = Found->clang();
  return *Found;
}

llvm::Expected<Toolchain> findDefaultToolchain() {
  StringRef Chosen = StringRef(std::getenv("FERRY_CLANG")).trim();
  if (!Chosen.empty()) {
    llvm::Expected<Toolchain> Found = findToolchain(Chosen);
    if (!Found)
      return llvm::createStringError("FERRY_CLANG: " + llvm::toString(Found.takeError()));
    return Found;
  }
  for (StringRef Version : llvm::reverse(Versions))
    if (auto Found = findInFolders(Version, foldersWithoutClangLinks()))
      return *Found;
  return llvm::createStringError("no supported Clang is in PATH; install " + versionChoices());
}

std::string pathWithoutClangLinks() { return llvm::join(foldersWithoutClangLinks(), ":"); }

} // namespace ferry
