/// \file
/// The files of a saved profile. docs/profile-format.md describes them for other readers.
///
/// Every later Ferry opens these files. So a record may gain fields at its end, for which 0 must
/// mean "not known", and types and enumerators may be added; nothing is ever moved, renumbered or
/// given a new meaning. A reader skips what it does not know. FormatVersion rises only with a
/// change that an older reader would misread.
#ifndef FERRY_PROFILE_FORMAT_H
#define FERRY_PROFILE_FORMAT_H

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

namespace ferry::profile {

static_assert(std::endian::native == std::endian::little, "records are stored as they lie");

inline constexpr uint64_t FormatVersion = 1;
inline constexpr std::array<char, 8> FormatMagic = {'F', 'E', 'R', 'R', 'Y', 'P', 'R', 'F'};
inline constexpr const char *FileExtension = ".ferry";
inline constexpr const char *ProcessPrefix = "process.";
inline constexpr const char *RunPrefix = "run.";

/// Where a record's RecordHeader lies in its file, or 0 for none.
using Ref = uint64_t;
using Nanoseconds = uint64_t;
/// For a rank or a device that there is none of.
inline constexpr uint64_t NoNumber = UINT64_MAX;

struct FileHeader {
  std::array<char, 8> Magic = FormatMagic;
  uint64_t Version = FormatVersion;
  uint64_t Length = 0;   ///< Of this header and the whole records after it.
  uint64_t Checksum = 0; ///< XXH3-64 of those records, or 0 while they may still change.
};

enum class RecordType : uint32_t {
  Unknown = 0,
  Text = 1, ///< Bytes, and at least one zero after them.
  Run = 2,
  Process = 3,
  Device = 4,
  Total = 5,
  Kernel = 6,
  Symptom = 7,
  Span = 8,
  Ranges = 9,
  Counters = 10
};

struct RecordHeader {
  RecordType Type;
  uint32_t Size; ///< Of what follows. A multiple of 8.
};

enum class Ending : uint64_t {
  Unknown = 0, ///< Still running, crashed or killed.
  Exit = 1,
  Failure = 2, ///< Ferry stopped the program with a message.
  NoRoom = 3,  ///< The file could not grow, and recording stopped.
  Signal = 4
};

/// One `ferry run`.
struct RunRecord {
  static constexpr RecordType Type = RecordType::Run;
  Ref Command = 0;
  uint64_t Rank = NoNumber;
  uint64_t Ranks = 0;
  Nanoseconds Started = 0; ///< Since 1970.
  Nanoseconds Elapsed = 0;
  Ending End = Ending::Unknown;
  uint64_t Status = 0;           ///< The exit status, or the signal.
  uint64_t EndedWithoutRoom = 0; ///< Whether no file could be written in the folder then.
  uint64_t ReadsCounters = 0;    ///< Whether the command ran under ncu, which distorts its times.
};

/// One process. All other times in its file count from Started.
struct ProcessRecord {
  static constexpr RecordType Type = RecordType::Process;
  Ref Program = 0;
  Ref Host = 0;
  Ref Folder = 0; ///< The working one.
  uint64_t Pid = 0;
  uint64_t Rank = NoNumber;
  uint64_t Ranks = 0;
  Nanoseconds Started = 0; ///< Since 1970.
  Nanoseconds Elapsed = 0; ///< Up to the latest event, until the process ends.
  Ending End = Ending::Unknown;
  Nanoseconds InRuntime = 0; ///< While any thread was in a construct or routine.
  Nanoseconds CpuTime = 0;   ///< Known at the end.
  uint64_t IsDeep = 0;
  Nanoseconds Resolution = 0; ///< The longest that a merged span may be; 0 if none is merged.
  uint64_t Forgot = 0;        ///< Whether there were too many addresses to find all symptoms.
  uint64_t DroppedRanges = 0; ///< Whether there were too many ranges to keep their work apart.
};

struct DeviceRecord {
  static constexpr RecordType Type = RecordType::Device;
  uint64_t Number = 0;
  Ref Plugin = 0;
  Ref Name = 0;
  Ref Uid = 0;
  uint64_t IsGpu = 0;
  uint64_t Multiprocessors = 0;
  Nanoseconds Busy = 0;      ///< While it ran any kernel or copy.
  Nanoseconds Computing = 0; ///< While it ran any kernel.
  Nanoseconds FirstWork = 0;
  Nanoseconds LastWork = 0;
};

enum class Activity : uint64_t {
  Unknown = 0,
  Discovery = 1,
  DeviceStart = 2,
  ImageLoad = 3,
  ImageCompile = 4,
  ImageLink = 5,
  EntriesInit = 6,
  Region = 7,
  EnterData = 8,
  ExitData = 9,
  Update = 10,
  Allocate = 11,
  Free = 12,
  Upload = 13,
  Download = 14,
  DeviceCopy = 15,
  Fill = 16,
  Launch = 17,
  Wait = 18,
  HostFallback = 19,
  Range = 20 ///< The program's own.
};

inline bool isStartup(Activity What) {
  return What >= Activity::Discovery && What <= Activity::EntriesInit;
}

/// All events of one activity, device, source line and name, in the same ranges.
struct TotalRecord {
  static constexpr RecordType Type = RecordType::Total;
  Activity What = Activity::Unknown;
  uint64_t Device = NoNumber;
  Ref File = 0;
  Ref Function = 0;
  uint64_t Line = 0;
  Ref Name = 0; ///< The variable, the kernel, the range, or why the region fell back.
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  Nanoseconds HostTime = 0;
  Nanoseconds DeviceTime = 0;
  Nanoseconds Shortest = 0; ///< On the device, like Longest.
  Nanoseconds Longest = 0;
  uint64_t IsNowait = 0; ///< Whether any of them was.
};

/// The program's ranges that were open for the events of a Total, if any were.
struct RangesRecord {
  static constexpr RecordType Type = RecordType::Ranges;
  Ref Total = 0;
  Ref Names = 0; ///< Each is followed by a newline.
};

/// More about the Total of a Launch. Figures are 0 where the device has none.
struct KernelRecord {
  static constexpr RecordType Type = RecordType::Kernel;
  Ref Total = 0;
  uint64_t FewestTeams = 0;
  uint64_t MostTeams = 0;
  uint64_t FewestThreads = 0;
  uint64_t MostThreads = 0;
  uint64_t Registers = 0;
  uint64_t LocalBytes = 0;
  uint64_t SharedBytes = 0;
  uint64_t OccupancySum = 0;   ///< Over all launches, in units of ShareScale.
  uint64_t MostIterations = 0; ///< Of the loop that its teams share.
  uint64_t AskedTeams = 0;     ///< The most that a clause asked for; 1 without a teams construct.
};
inline constexpr double ShareScale = 1e6;

/// What keeps a multiprocessor from holding more of a kernel's threads.
enum class Crowding : uint64_t {
  Unknown = 0,
  Nothing = 1,
  Registers = 2,
  SharedMemory = 3,
  SmallTeams = 4
};

/// In a run's file: what the GPU counted in one launch. Rates are for a second. Shares are of the
/// peak, in units of ShareScale.
struct CountersRecord {
  static constexpr RecordType Type = RecordType::Counters;
  Ref Kernel = 0;
  Nanoseconds Time = 0;
  uint64_t ByteRate = 0, PeakByteRate = 0;     ///< Of the GPU's memory.
  uint64_t SingleRate = 0, PeakSingleRate = 0; ///< Of floating-point operations, like the next.
  uint64_t DoubleRate = 0, PeakDoubleRate = 0;
  uint64_t ArithmeticShare = 0; ///< Of the busiest kind of unit.
  uint64_t MemoryShare = 0;     ///< Of the busiest part, caches and shared memory included.
  uint64_t OccupancyShare = 0, MostOccupancyShare = 0;
  uint64_t GridShare = 0; ///< Of the teams that the GPU could hold at once.
  Crowding Crowded = Crowding::Unknown;
  uint64_t Accesses = 0;  ///< Of a warp to global memory.
  uint64_t Sectors = 0;   ///< Of 32 bytes, that they touched.
  uint64_t UsedBytes = 0; ///< Of those.
};

enum class Symptom : uint64_t {
  Unknown = 0,
  SentAgain = 1,         ///< An upload of what the previous one held.
  FetchedAgain = 2,      ///< The same for a download.
  CameBackUnchanged = 3, ///< A download of what was uploaded.
  SentBackUnchanged = 4, ///< An upload of what was downloaded.
  AllocatedAgain = 5,    ///< Its time includes the copies that came with it.
  UnusedAllocation = 6,
  UnusedUpload = 7,
  OneThread = 8,
  OneTeam = 9,
  BriefKernel = 10, ///< It ran for less time than a launch costs.
  IdleBefore = 11,  ///< Host code left the device idle before this construct.
  StagedAgain = 12  ///< Pageable memory that keeps moving. Its time is what staging added.
};

/// Those events of a Total that showed one symptom, and the time that went to them.
struct SymptomRecord {
  static constexpr RecordType Type = RecordType::Symptom;
  Ref Total = 0;
  Symptom What = Symptom::Unknown;
  uint64_t Count = 0;
  uint64_t Bytes = 0;
  Nanoseconds Time = 0;
};

enum class Lane : uint64_t {
  Unknown = 0,
  // Of a host thread.
  Construct = 1,
  Startup = 2,
  // Of a device.
  Kernel = 3,
  Upload = 4,
  Download = 5,
  OtherCopy = 6,
  // Of a depth of nesting.
  Range = 7
};

inline std::optional<Lane> deviceLaneOf(Activity What) {
  switch (What) {
    // clang-format off
  case Activity::Launch:     return Lane::Kernel;
  case Activity::Upload:     return Lane::Upload;
  case Activity::Download:   return Lane::Download;
  case Activity::DeviceCopy:
  case Activity::Fill:       return Lane::OtherCopy;
  default:                   return std::nullopt;
    // clang-format on
  }
}

/// A bar of the timeline: one event, or several neighbours merged.
struct SpanRecord {
  static constexpr RecordType Type = RecordType::Span;
  Ref Total = 0; ///< None if the events differ.
  Lane Where = Lane::Unknown;
  uint64_t Owner = 0; ///< The number of the thread, device or depth.
  Nanoseconds Begin = 0;
  Nanoseconds End = 0;
  Nanoseconds Busy = 0; ///< The sum of the events' lengths.
  uint64_t Count = 0;   ///< 0 in a record that is not in use.
};

} // namespace ferry::profile

#endif // FERRY_PROFILE_FORMAT_H
