#include "tools/report/Sources.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace ferry::report {
namespace {

constexpr size_t MostLines = 6;
constexpr size_t LongestLine = 240;
constexpr uint64_t LargestFile = 64 << 20;

std::optional<Excerpt> readLines(const llvm::Twine &Path, Nanoseconds RunStarted) {
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) || !is_regular_file(Status) ||
      Status.getSize() > LargestFile)
    return std::nullopt;
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return std::nullopt;
  const Nanoseconds Changed = Status.getLastModificationTime().time_since_epoch().count();
  Excerpt File{.IsNewerThanRun = Changed > RunStarted};
  for (const llvm::StringRef Line : llvm::split((*Buffer)->getBuffer(), '\n'))
    File.Lines.push_back(Line.rtrim().str());
  return File;
}

} // namespace

const Excerpt &Sources::wholeFile(const std::string &Name) {
  const auto [Found, IsNew] = Files.try_emplace(Name);
  if (!IsNew || Whole.Processes.empty())
    return Found->second;
  std::optional<Excerpt> Read;
  if (llvm::sys::path::is_relative(Name))
    Read = readLines(Whole.Processes.front().Folder + "/" + Name, startOf(Whole));
  if (!Read)
    Read = readLines(Name, startOf(Whole));
  return Found->second = std::move(Read).value_or(Excerpt());
}

Excerpt Sources::quote(const Location &Where) {
  const Excerpt &File = wholeFile(Where.File);
  if (Where.Line == 0 || Where.Line > File.Lines.size())
    return {};
  const auto Rest = llvm::ArrayRef(File.Lines).drop_front(Where.Line - 1).take_front(MostLines);
  const size_t Continued =
      Rest.take_while([](const std::string &Line) { return Line.ends_with('\\'); }).size();
  auto Lines = Rest.take_front(Continued + 2);
  while (!Lines.empty() && Lines.back().empty())
    Lines = Lines.drop_back();

  size_t Indent = SIZE_MAX;
  for (const std::string &Line : Lines)
    Indent = std::min(Indent, Line.find_first_not_of(" \t"));
  Excerpt Quoted{.IsNewerThanRun = File.IsNewerThanRun};
  for (const llvm::StringRef Line : Lines)
    Quoted.Lines.push_back(validText(Line.substr(Indent, LongestLine)));
  return Quoted;
}

} // namespace ferry::report
