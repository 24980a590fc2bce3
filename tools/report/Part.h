/// \file
/// Reads one file of a profile, of any version up to this Ferry's.
#ifndef FERRY_TOOLS_REPORT_PART_H
#define FERRY_TOOLS_REPORT_PART_H

#include "libomptarget/profile/Format.h"

#include "llvm/Support/Error.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferry::report {

using profile::Activity;
using profile::Ending;
using profile::Nanoseconds;
using profile::NoNumber;
using profile::Symptom;

// These hold the stored records, and beside them what their Refs stood for. Texts are valid UTF-8.

struct Location {
  std::string File;
  uint64_t Line = 0;
  std::string Function;

  bool isKnown() const { return !File.empty() || !Function.empty(); }
  auto operator<=>(const Location &) const = default;
};

struct Row {
  profile::TotalRecord Sums;
  Location Where;
  std::string Name;
  profile::KernelRecord Kernel;
  std::vector<profile::SymptomRecord> Symptoms;
  std::string Ranges; ///< See RangesRecord.

  /// What the program paid: the longer of the host's time and the device's.
  Nanoseconds cost() const { return std::max(Sums.HostTime, Sums.DeviceTime); }
};

struct Device {
  profile::DeviceRecord Facts;
  std::string Plugin, Name, Uid;

  bool wasUsed() const { return Facts.LastWork != 0; }
};

struct Process {
  profile::ProcessRecord Facts;
  std::string Program, Host, Folder;
  std::vector<Device> Devices;
  std::vector<Row> Rows;
  std::vector<profile::SpanRecord> Spans; ///< Total counts Rows from 1.
};

struct Run {
  profile::RunRecord Facts;
  std::string Command;
  std::map<std::string, profile::CountersRecord> Counters; ///< By kernel.
};

/// Both are empty if the file's writer died before its first record.
struct Part {
  std::optional<Run> OfRun;
  std::optional<Process> OfProcess;
  bool IsEmpty = false; ///< Its writer found no room at all.
};

/// What one file may hold: more than the recorder ever writes.
inline constexpr uint64_t LargestPart = 64 << 20;
inline constexpr size_t MostRecords = 1 << 20;
inline constexpr size_t LongestText = 16 << 10;
/// A text counts once for each reference to it.
inline constexpr size_t MostTextBytes = 256 << 20;

/// The file may still be growing. An error names it, and says whether it is damaged, newer or past
/// a limit.
llvm::Expected<Part> readPart(const std::string &Path);

/// Replaces the bytes that are not UTF-8.
std::string validText(llvm::StringRef Bytes);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_PART_H
