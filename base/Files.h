/// \file
/// Whole files, and a folder for passing them to other programs. All is inline, because its users
/// link different versions of LLVM.
#ifndef FERRY_BASE_FILES_H
#define FERRY_BASE_FILES_H

#include "base/File.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace ferry {

inline llvm::Expected<std::string> readWholeFile(const llvm::Twine &Path) {
  auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return llvm::createFileError(Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

inline llvm::Error writeWholeFile(const llvm::Twine &Path, llvm::StringRef Content) {
  if (!mayGrowFileTo(Content.size()))
    return llvm::createFileError(Path, llvm::errnoAsErrorCode());
  return llvm::writeToOutput(Path.str(), [&](llvm::raw_ostream &Stream) {
    Stream << Content;
    return llvm::Error::success();
  });
}

/// Calls Work with the path of a new folder, which is removed afterwards.
inline llvm::Error withScratchFolder(llvm::function_ref<llvm::Error(const std::string &)> Work) {
  llvm::SmallString<128> Folder;
  if (std::error_code Failure = llvm::sys::fs::createUniqueDirectory("ferry", Folder))
    return llvm::createStringError("cannot make a temporary folder (" + Failure.message() +
                                   "); set TMPDIR to a writable one");
  llvm::Error Result = Work(std::string(Folder));
  if (std::error_code Failure = llvm::sys::fs::remove_directories(Folder))
    return llvm::joinErrors(std::move(Result), llvm::createFileError(Folder, Failure));
  return Result;
}

} // namespace ferry

#endif // FERRY_BASE_FILES_H
