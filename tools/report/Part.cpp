#include "tools/report/Part.h"

#include "libomptarget/support/Error.h"
#include "tools/report/Words.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <algorithm>
#include <unordered_map>

namespace ferry::report {
namespace {

using namespace profile;
using llvm::StringRef;

/// Fields that an older writer left out are 0, and those that a newer one added are skipped.
template <typename Record> Record decode(StringRef Bytes) {
  std::array<char, sizeof(Record)> Padded{};
  std::ranges::copy(Bytes.take_front(Padded.size()), Padded.begin());
  return std::bit_cast<Record>(Padded);
}

llvm::Error damaged(const llvm::Twine &How) {
  return makeError("it is damaged (" + How + "); copy it again, or repeat the run");
}

/// Returns the file without its spare room.
llvm::Expected<StringRef> checkWhole(StringRef Bytes) {
  const auto Header = decode<FileHeader>(Bytes);
  if (Header.Magic != FormatMagic || Header.Version == 0)
    return damaged("it does not begin as a profile does");
  if (Header.Version > FormatVersion)
    return makeError("it has format version " + llvm::Twine(Header.Version) +
                     ", and this Ferry reads up to " + llvm::Twine(FormatVersion) +
                     "; open it with a newer Ferry");
  if (Header.Length < sizeof Header || Header.Length > Bytes.size())
    return damaged("it is cut short");
  if (Header.Checksum != 0 &&
      Header.Checksum != llvm::xxh3_64bits(Bytes.slice(sizeof Header, Header.Length)))
    return damaged("its checksum is wrong");
  return Bytes.take_front(Header.Length);
}

struct StoredRecord {
  RecordType Type;
  Ref At;
  StringRef Bytes;
};

llvm::Error senseless(Ref At) {
  return damaged("the record at byte " + llvm::Twine(At) + " makes no sense");
}

llvm::Expected<std::vector<StoredRecord>> splitRecords(StringRef Bytes) {
  std::vector<StoredRecord> Records;
  for (Ref At = sizeof(FileHeader); At < Bytes.size();) {
    const auto Header = decode<RecordHeader>(Bytes.substr(At));
    const Ref Next = At + sizeof Header + Header.Size;
    if (Header.Type == RecordType::Unknown || Header.Size % sizeof(uint64_t) != 0 ||
        Next > Bytes.size())
      return senseless(At);
    if (Records.size() == MostRecords)
      return damaged("it has more than " + grouped(MostRecords) + " records");
    if (Header.Type == RecordType::Text && Header.Size > LongestText)
      return damaged("it has a text of more than " + formatBytes(LongestText));
    Records.push_back({Header.Type, At, Bytes.slice(At + sizeof Header, Next)});
    At = Next;
  }
  return Records;
}

class Parser {
public:
  llvm::Expected<Part> parse(llvm::ArrayRef<StoredRecord> Records) {
    for (const auto &[Type, At, Bytes] : Records) {
      take(Type, At, Bytes);
      if (IsBroken)
        return senseless(At);
      if (TextBytes > MostTextBytes)
        return damaged("its records refer to more than " + formatBytes(MostTextBytes) + " of text");
    }
    if (HasProcess) {
      // Thinning rewrites spans, so unlike other records they may refer to later ones.
      for (SpanRecord &Span : Own.Spans)
        Span.Total = rowNumber(Span.Total);
      Result.OfProcess = std::move(Own);
    }
    return std::move(Result);
  }

private:
  void take(RecordType Type, Ref At, StringRef Bytes) {
    switch (Type) {
    case RecordType::Text:
      Texts[At] = validText(Bytes.split('\0').first);
      return;
    case RecordType::Run:
      return take(decode<RunRecord>(Bytes));
    case RecordType::Process:
      return take(decode<ProcessRecord>(Bytes));
    case RecordType::Device:
      return take(decode<DeviceRecord>(Bytes));
    case RecordType::Total:
      RowNumbers[At] = Own.Rows.size() + 1;
      return take(decode<TotalRecord>(Bytes));
    case RecordType::Kernel:
      return take(decode<KernelRecord>(Bytes));
    case RecordType::Symptom:
      return take(decode<SymptomRecord>(Bytes));
    case RecordType::Span:
      return take(decode<SpanRecord>(Bytes));
    case RecordType::Ranges:
      return take(decode<RangesRecord>(Bytes));
    case RecordType::Counters:
      return take(decode<CountersRecord>(Bytes));
    default:
      return; // Of a later Ferry.
    }
  }

  void take(const RunRecord &Facts) { Result.OfRun = Run{Facts, text(Facts.Command)}; }
  void take(const ProcessRecord &Facts) {
    HasProcess = true;
    Own.Facts = Facts;
    Own.Program = text(Facts.Program);
    Own.Host = text(Facts.Host);
    Own.Folder = text(Facts.Folder);
  }
  void take(const DeviceRecord &Facts) {
    Own.Devices.push_back({Facts, text(Facts.Plugin), text(Facts.Name), text(Facts.Uid)});
  }
  void take(const TotalRecord &Sums) {
    Own.Rows.push_back({Sums, {text(Sums.File), Sums.Line, text(Sums.Function)}, text(Sums.Name)});
  }
  void take(const KernelRecord &Kernel) {
    if (Row *Owner = row(Kernel.Total))
      Owner->Kernel = Kernel;
  }
  void take(const SymptomRecord &Seen) {
    if (Row *Owner = row(Seen.Total))
      Owner->Symptoms.push_back(Seen);
  }
  void take(const RangesRecord &Open) {
    if (Row *Owner = row(Open.Total))
      Owner->Ranges = text(Open.Names);
  }
  void take(const CountersRecord &Counted) {
    if (Result.OfRun)
      Result.OfRun->Counters[text(Counted.Kernel)] = Counted;
  }
  void take(const SpanRecord &Span) {
    if (Span.Count != 0 && Span.Begin <= Span.End && Span.Where >= Lane::Construct &&
        Span.Where <= Lane::Range && Span.Owner <= INT32_MAX)
      Own.Spans.push_back(Span);
  }

  std::string text(Ref At) {
    const auto Found = Texts.find(At);
    if (Found == Texts.end()) {
      IsBroken |= At != 0;
      return {};
    }
    TextBytes += Found->second.size();
    return Found->second;
  }
  size_t rowNumber(Ref At) const {
    const auto Found = RowNumbers.find(At);
    return Found == RowNumbers.end() ? 0 : Found->second;
  }
  Row *row(Ref At) {
    const size_t Number = rowNumber(At);
    IsBroken |= Number == 0;
    return Number ? &Own.Rows[Number - 1] : nullptr;
  }

  Part Result;
  Process Own;
  bool HasProcess = false;
  bool IsBroken = false;
  size_t TextBytes = 0;
  std::unordered_map<Ref, std::string> Texts;
  std::unordered_map<Ref, size_t> RowNumbers;
};

llvm::Expected<Part> parseFile(const std::string &Path) {
  namespace fs = llvm::sys::fs;
  fs::file_status Status;
  if (const std::error_code Cause = fs::status(Path, Status))
    return makeError(Cause.message());
  // A pipe or a device might never end.
  if (!fs::is_regular_file(Status))
    return makeError("it is not a regular file; move it out of the folder");
  if (Status.getSize() == 0)
    return Part{.IsEmpty = true};
  if (Status.getSize() > LargestPart)
    return damaged("it has more than " + formatBytes(LargestPart));
  auto Buffer = llvm::MemoryBuffer::getFile(Path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!Buffer)
    return makeError(Buffer.getError().message());
  llvm::Expected<StringRef> Bytes = checkWhole((*Buffer)->getBuffer());
  if (!Bytes)
    return Bytes.takeError();
  llvm::Expected<std::vector<StoredRecord>> Records = splitRecords(*Bytes);
  if (!Records)
    return Records.takeError();
  return Parser().parse(*Records);
}

} // namespace

llvm::Expected<Part> readPart(const std::string &Path) {
  llvm::Expected<Part> Read = parseFile(Path);
  if (!Read)
    return withContext(Read.takeError(), "cannot read '" + validText(Path) + "'");
  return Read;
}

std::string validText(StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

} // namespace ferry::report
