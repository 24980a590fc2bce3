#include "tools/report/Sources.h"

#include "base/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace ferry::report {
namespace {

constexpr size_t MostLines = 6;
constexpr size_t LongestLine = 240;
constexpr uint64_t LargestFile = 64 << 20;

} // namespace

std::optional<Sources::File> Sources::read(const std::string &Path) const {
  llvm::sys::fs::file_status Status;
  if (llvm::sys::fs::status(Path, Status) || !is_regular_file(Status) ||
      Status.getSize() > LargestFile)
    return std::nullopt;
  const std::optional<std::string> Text = llvm::expectedToOptional(readWholeFile(Path));
  if (!Text)
    return std::nullopt;
  const Nanoseconds Changed = Status.getLastModificationTime().time_since_epoch().count();
  File Read{*Text, {0}, Changed > startOf(Whole)};
  // As for Clang, a line ends with LF, CR LF or CR.
  for (size_t At = 0; At < Text->size(); ++At)
    if ((*Text)[At] == '\n' || ((*Text)[At] == '\r' && (*Text)[At + 1] != '\n'))
      Read.LineStarts.push_back(At + 1);
  return Read;
}

const Sources::File &Sources::fileCalled(const std::string &Name) {
  const auto [Found, IsNew] = Files.try_emplace(Name);
  if (!IsNew || Whole.Processes.empty())
    return Found->second;
  std::optional<File> Read;
  if (llvm::sys::path::is_relative(Name))
    Read = read(Whole.Processes.front().Folder + "/" + Name);
  if (!Read)
    Read = read(Name);
  return Found->second = std::move(Read).value_or(File());
}

Excerpt Sources::quote(const Location &Where) {
  const File &Source = fileCalled(Where.File);
  if (Where.Line == 0 || Where.Line > Source.LineStarts.size())
    return {};
  llvm::SmallVector<llvm::StringRef, MostLines> Following;
  for (const uint32_t Start :
       llvm::ArrayRef(Source.LineStarts).drop_front(Where.Line - 1).take_front(MostLines)) {
    const llvm::StringRef Text = llvm::StringRef(Source.Text).drop_front(Start);
    Following.push_back(Text.take_front(Text.find_first_of("\r\n")).rtrim());
  }
  const llvm::ArrayRef<llvm::StringRef> Rest = Following;
  const size_t Continued = Rest.take_while([](llvm::StringRef Line) {
                                 return Line.ends_with('\\') || Line.ends_with('&');
                               })
                               .size();
  auto Lines = Rest.take_front(Continued + 2);
  while (!Lines.empty() && Lines.back().empty())
    Lines = Lines.drop_back();

  size_t Indent = SIZE_MAX;
  for (const llvm::StringRef Line : Lines)
    Indent = std::min(Indent, Line.find_first_not_of(" \t"));
  Excerpt Quoted{.IsNewerThanRun = Source.IsNewerThanRun};
  for (const llvm::StringRef Line : Lines)
    Quoted.Lines.push_back(validText(Line.substr(Indent, LongestLine)));
  return Quoted;
}

bool Sources::says(const Location &Where, llvm::StringRef Word) {
  const Excerpt Quoted = quote(Where);
  return !Quoted.IsNewerThanRun && llvm::any_of(Quoted.Lines, [&](llvm::StringRef Line) {
    return Line.contains_insensitive(Word);
  });
}

} // namespace ferry::report
