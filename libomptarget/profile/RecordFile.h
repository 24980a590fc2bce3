/// \file
/// Writes one file of a profile.
#ifndef FERRY_PROFILE_RECORDFILE_H
#define FERRY_PROFILE_RECORDFILE_H

#include "libomptarget/profile/Format.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ErrorOr.h"

#include <atomic>
#include <csignal>
#include <memory>
#include <string>

namespace ferry::profile {

/// The file is mapped, and records are changed where they lie. So it is up to date however the
/// process ends, with no thread, timer or system call for an event.
///
/// No trouble with the disk reaches the caller: records then live on in memory alone, and `failure`
/// says why. The file keeps no descriptor, which the program might close. Calls are not concurrent.
class RecordFile {
public:
  /// Fails with std::errc::file_exists rather than replace a file. Path is absolute. Where there is
  /// no room, the file stays empty, which tells the report so.
  static llvm::ErrorOr<std::unique_ptr<RecordFile>> create(std::string Path);
  ~RecordFile();

  /// The result lives as long as this object. Stop adding soon after a failure.
  template <typename Record> Record &add(const Record &Initial) {
    return *static_cast<Record *>(append(Record::Type, &Initial, sizeof Initial, sizeof Initial));
  }
  /// Stores each text once. Gives 0 for an empty one, and once texts have used up their share.
  Ref text(llvm::StringRef Text);
  /// Of a record from `add`.
  Ref refOf(const void *Record) const {
    return static_cast<const char *>(Record) - Base - sizeof(RecordHeader);
  }

  std::error_code failure() const { return {Failure, std::generic_category()}; }
  const std::string &path() const { return Path; }

  /// Adds the checksum, and gives back spare room. No record may change afterwards.
  void seal();

private:
  RecordFile(std::string Path, char *Base) : Path(std::move(Path)), Base(Base) {}

  FileHeader &header() { return *reinterpret_cast<FileHeader *>(Base); }
  void *append(RecordType Type, const void *Content, size_t ContentSize, size_t Size);
  void grow();
  void guardAgainstBusErrors();
  static void onBusError(int Signal, siginfo_t *Info, void *);

  std::string Path;
  char *Base;
  size_t Length = sizeof(FileHeader);
  size_t Mapped = 0;
  size_t TextBytes = 0;
  std::atomic<int> Failure = 0;
  llvm::StringMap<Ref> Texts;
};

/// Nanoseconds since 1970.
Nanoseconds timeOfDay();

} // namespace ferry::profile

#endif // FERRY_PROFILE_RECORDFILE_H
