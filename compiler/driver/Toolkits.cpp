#include "compiler/driver/Toolkits.h"

#include "base/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <cstdlib>
#include <map>

using llvm::StringRef;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

namespace ferry {
namespace {

/// As "13.0", or empty if Folder is no toolkit.
std::string versionOf(const std::string &Folder) {
  std::string Header =
      llvm::expectedToOptional(readWholeFile(headersOf(Folder) + "/cuda.h")).value_or("");
  StringRef Number = StringRef(Header).split("#define CUDA_VERSION ").second.ltrim();
  unsigned Version = 0;
  if (Number.consumeInteger(10, Version))
    return "";
  return std::to_string(Version / 1000) + "." + std::to_string(Version % 1000 / 10);
}

/// The environment's choices come first.
std::vector<std::string> candidateFolders() {
  std::vector<std::string> Folders;
  for (const char *Variable : {"CUDA_HOME", "CUDA_PATH", "NVHPC_CUDA_HOME"})
    if (StringRef Folder = std::getenv(Variable); !Folder.empty())
      Folders.emplace_back(Folder);
  for (StringRef Folder : llvm::split(std::getenv("PATH"), ':'))
    if (fs::can_execute(Folder + "/ptxas"))
      Folders.emplace_back(path::parent_path(Folder.rtrim('/')));
  for (const char *Parent : {"/usr/local", "/opt", "/usr/lib"}) {
    std::error_code Failure;
    for (fs::directory_iterator Entry(Parent, Failure), End; !Failure && Entry != End;
         Entry.increment(Failure))
      if (path::filename(Entry->path()).starts_with("cuda"))
        Folders.push_back(Entry->path());
  }
  return Folders;
}

/// Folders by version.
std::map<std::string, std::string> installedToolkits() {
  std::map<std::string, std::string> Toolkits;
  for (const std::string &Folder : candidateFolders())
    Toolkits.try_emplace(versionOf(Folder), Folder);
  Toolkits.erase("");
  return Toolkits;
}

llvm::Error missingToolkit(const llvm::Twine &Problem) {
  std::vector<std::string> Choices;
  for (const auto &[Version, Folder] : installedToolkits())
    Choices.push_back(("cuda" + llvm::Twine(Version) + " in " + Folder).str());
  return llvm::createStringError(
      Problem + "; name a toolkit's folder with --cuda-path=FOLDER. This machine has " +
      (Choices.empty() ? "none in the usual places" : llvm::join(Choices, ", ")));
}

} // namespace

std::string headersOf(const std::string &Folder) {
  const std::string Apart = condaToolkit(Folder + "/bin");
  return (Apart.empty() ? Folder : Apart) + "/include";
}

std::string condaToolkit(StringRef Programs) {
  const std::string Folder = path::parent_path(Programs).str() + "/targets/x86_64-linux";
  return fs::exists(Folder + "/include/cuda.h") && fs::exists(Folder + "/nvvm") ? Folder : "";
}

llvm::Expected<std::string> findToolkit(StringRef Version) {
  if (Version.empty()) {
    for (const std::string &Folder : candidateFolders())
      if (!versionOf(Folder).empty())
        return Folder;
    return missingToolkit("no CUDA toolkit was found");
  }
  std::map<std::string, std::string> Toolkits = installedToolkits();
  for (const auto &[Found, Folder] : llvm::reverse(Toolkits))
    if (Found == Version || StringRef(Found).split('.').first == Version)
      return Folder;
  return missingToolkit("CUDA '" + Version + "' was not found");
}

llvm::Error checkToolkit(StringRef Folder) {
  if (fs::is_directory(Folder + "/bin") && fs::is_directory(Folder + "/include"))
    return llvm::Error::success();
  return missingToolkit("that is not a CUDA toolkit");
}

} // namespace ferry
