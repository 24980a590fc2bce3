/// \file
/// Reads the input as a profile's folder, with a file wherever the format's magic stands, and makes
/// the summary, the JSON and the page.
#include "libomptarget/profile/Timeline.h"
#include "test/fuzz/Target.h"
#include "tools/report/Views.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

namespace ferry::test {
namespace {

using llvm::StringRef;
using profile::FileHeader;

constexpr size_t MostFiles = 8;

/// Gives the file its true length and checksum, which no mutation would find. One whose checksum is
/// a small number stays as it is, and so tries the checks themselves.
std::string sealed(StringRef File) {
  FileHeader Header;
  if (File.size() < sizeof Header)
    return File.str();
  std::memcpy(&Header, File.data(), sizeof Header);
  const StringRef Records = File.drop_front(sizeof Header);
  if (Header.Checksum > UINT8_MAX) {
    Header.Length = File.size();
    Header.Checksum = llvm::xxh3_64bits(Records);
  }
  return std::string(reinterpret_cast<const char *>(&Header), sizeof Header).append(Records);
}

void writeFolder(StringRef Input) {
  const StringRef Magic(profile::FormatMagic.data(), profile::FormatMagic.size());
  for (size_t Number = 0; Number < MostFiles; ++Number) {
    const auto Path = scratchFolder() / (std::to_string(Number) + profile::FileExtension);
    const StringRef File = Input.substr(0, Input.find(Magic, 1));
    Input = Input.drop_front(File.size());
    if (File.empty())
      std::filesystem::remove(Path);
    else
      writeFile(Path, sealed(File));
  }
}

/// The input must not choose which of the machine's files are quoted.
void confineSources(report::Profile &Whole) {
  static const std::string Source = [] {
    const std::string Path = scratchFolder() / "source.c";
    std::string Text;
    for (int Round = 0; Round < 16; ++Round)
      Text += "  #pragma omp target \\\r\n\tmap(\"</script>\xff\x1b\")\n\n  x();\n" +
              std::string(239, 'x') + "\xc3\xb6\n";
    writeFile(Path, Text);
    return Path;
  }();
  for (report::Process &Each : Whole.Processes)
    for (report::Row &Line : Each.Rows)
      if (!Line.Where.File.empty())
        Line.Where.File = Line.Where.File.ends_with(".c") ? Source : Source + ".missing";
}

/// The page thins only far more spans than an input has.
void checkThinning(const report::Process &Owner) {
  const auto CountEvents = [](const std::vector<profile::SpanRecord> &Spans) {
    uint64_t Count = 0;
    for (const profile::SpanRecord &Span : Spans)
      Count += Span.Count;
    return Count;
  };
  std::vector<profile::SpanRecord> Spans = Owner.Spans;
  profile::Nanoseconds Resolution = Owner.Facts.Resolution;
  profile::thinSpans(Spans, Spans.size() / 2, Resolution);
  require(CountEvents(Spans) == CountEvents(Owner.Spans));
}

void checkSummary(const report::Profile &Whole) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  printSummary(Whole, Out);
  require(llvm::json::isUTF8(Text));
  require(StringRef(Text).find_first_of(StringRef("\0\a\b\r\x1b\x7f", 6)) == StringRef::npos);
}

/// The page holds the JSON, which must neither end its element early nor be invalid.
void checkPage(const report::Profile &Whole) {
  std::string Page;
  llvm::raw_string_ostream Out(Page);
  writePage(Whole, Out);
  const StringRef Data = StringRef(Page).split("application/json").second.split('>').second;
  const auto [Json, After] = Data.split('<');
  require(After.starts_with("/script>"));
  require(llvm::expectedToOptional(llvm::json::parse(Json)).has_value());
}

} // namespace

void fuzz(std::string_view Input) {
  writeFolder(Input);
  llvm::Expected<report::Profile> Whole = report::readProfile(scratchFolder().native());
  if (!Whole)
    return require(!llvm::toString(Whole.takeError()).empty());
  confineSources(*Whole);
  llvm::for_each(Whole->Processes, checkThinning);
  checkSummary(*Whole);
  checkPage(*Whole);
}

} // namespace ferry::test
