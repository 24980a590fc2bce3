#include "tools/report/RunFolder.h"

#include "base/Diagnostics.h"
#include "base/Files.h"
#include "libomptarget/support/Error.h"
#include "libomptarget/support/Rank.h"
#include "tools/report/Ncu.h"
#include "tools/report/Profile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <sys/wait.h>

namespace ferry::report {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

constexpr const char *DefaultName = "ferry-profile";

struct Job {
  uint64_t Rank = NoNumber;
  uint64_t Ranks = 0;
  std::string Id; ///< The same for all its ranks. Empty for a process on its own.
};

Job currentJob() {
  const LauncherRank Place = launcherRank();
  // A batch script's shell is rank 0 too. PALS may not say how many ranks there are.
  const uint32_t Rank = Place.Rank.value_or(0), Ranks = Place.Size.value_or(0);
  if (!Place.Rank || (Rank == 0 && Ranks < 2 && !std::getenv("PALS_APID")))
    return {};
  std::string Signs = std::to_string(Ranks);
  for (const char *Name :
       {"PMIX_NAMESPACE", "PMI_JOBID", "PALS_APID", "FLUX_JOB_ID", "SLURM_JOB_ID", "SLURM_STEP_ID"})
    Signs.append("/").append(StringRef(std::getenv(Name)));
  return {Rank, Ranks, llvm::utohexstr(llvm::xxh3_64bits(Signs) >> 32, /*LowerCase=*/true, 8)};
}

/// Gives Name a value if it has none.
std::error_code makeFolder(std::string &Name, const Job &Own) {
  if (Name.empty() && !Own.Id.empty())
    Name = DefaultName + ("-" + Own.Id);
  if (!Name.empty())
    return fs::create_directories(Name, /*IgnoreExisting=*/true, fs::all_all);
  for (unsigned Number = 1;; ++Number) {
    Name = DefaultName + (Number == 1 ? "" : "-" + std::to_string(Number));
    const std::error_code Cause = fs::create_directory(Name, /*IgnoreExisting=*/false, fs::all_all);
    if (Cause != std::errc::file_exists)
      return Cause;
  }
}

std::vector<std::string> partsIn(StringRef Folder, StringRef Prefix) {
  auto Paths = listParts(Folder, Prefix);
  return Paths ? std::move(*Paths) : std::vector<std::string>();
}

/// Faster ranks of this job may have written already. Each writes its run before its processes, so
/// processes are listed first.
bool holdsAnotherJob(StringRef Folder, StringRef OwnPrefix) {
  const bool HasProcesses = !partsIn(Folder, profile::ProcessPrefix).empty();
  const std::vector<std::string> Runs = partsIn(Folder, profile::RunPrefix);
  if (Runs.empty())
    return HasProcesses;
  return !llvm::all_of(
      Runs, [&](StringRef Path) { return llvm::sys::path::filename(Path).starts_with(OwnPrefix); });
}

llvm::ErrorOr<std::unique_ptr<profile::RecordFile>> createRunFile(StringRef Folder,
                                                                  const Job &Own) {
  const std::string Prefix = profile::RunPrefix + (Own.Id.empty() ? "alone" : Own.Id + ".");
  if (holdsAnotherJob(Folder, Prefix))
    return std::errc::file_exists;
  llvm::SmallString<128> Path;
  if (const std::error_code Cause = fs::real_path(Folder, Path))
    return Cause;
  const std::string Rank = Own.Id.empty() ? "" : std::to_string(Own.Rank);
  llvm::sys::path::append(Path, Prefix + Rank + profile::FileExtension);
  return profile::RecordFile::create(Path.str().str());
}

bool hasFinished(const std::string &Path) {
  const std::optional<Part> Read = llvm::expectedToOptional(readPart(Path));
  return Read && Read->OfRun && Read->OfRun->Facts.End != Ending::Unknown;
}

} // namespace

llvm::Expected<std::unique_ptr<RunFolder>> RunFolder::claim(std::string Named, StringRef Command) {
  const Job Own = currentJob();
  std::error_code Cause = makeFolder(Named, Own);
  if (!Cause) {
    auto File = createRunFile(Named, Own);
    if (File) {
      profile::RunRecord &Facts = (*File)->add(profile::RunRecord{.Command = (*File)->text(Command),
                                                                  .Rank = Own.Rank,
                                                                  .Ranks = Own.Ranks,
                                                                  .Started = profile::timeOfDay()});
      return std::unique_ptr<RunFolder>(new RunFolder(std::move(Named), std::move(*File), Facts));
    }
    Cause = File.getError();
    if (Cause == std::errc::file_exists)
      return makeError("'" + Named +
                       "' already holds a profile; remove it, or name another folder with --out");
  }
  tell("warning: the command runs without a profile, as '" + Named +
       "' cannot be written: " + Cause.message());
  return nullptr;
}

StringRef RunFolder::absolutePath() const { return llvm::sys::path::parent_path(File->path()); }

std::string RunFolder::beginCounting() {
  Facts.ReadsCounters = 1;
  return logPath();
}

llvm::Error RunFolder::endCounting() {
  auto Kernels = readNcuLog(llvm::expectedToOptional(readWholeFile(logPath())).value_or(""));
  if (!Kernels)
    return Kernels.takeError();
  for (auto &[Kernel, Counted] : *Kernels)
    if (!File->failure()) {
      Counted.Kernel = File->text(Kernel);
      File->add(Counted);
    }
  return llvm::errorCodeToError(File->failure() ? File->failure() : fs::remove(logPath()));
}

bool RunFolder::hasRoom() const {
  const std::string Trial = File->path() + ".trial";
  const bool IsMade = !llvm::errorToBool(writeWholeFile(Trial, std::string(4096, ' ')));
  std::ignore = fs::remove(Trial);
  return IsMade;
}

void RunFolder::finish(int WaitStatus, Nanoseconds Elapsed) {
  Facts.EndedWithoutRoom = partsIn(absolutePath(), profile::ProcessPrefix).empty() && !hasRoom();
  Facts.Elapsed = Elapsed;
  Facts.Status = WIFSIGNALED(WaitStatus) ? WTERMSIG(WaitStatus) : WEXITSTATUS(WaitStatus);
  Facts.End = WIFSIGNALED(WaitStatus) ? Ending::Signal : Ending::Exit;
  File->seal();
}

bool RunFolder::isLastToFinish() const {
  if (Facts.Rank == NoNumber)
    return true;
  const std::vector<std::string> Runs = partsIn(absolutePath(), profile::RunPrefix);
  if (Runs.size() != Facts.Ranks || !llvm::all_of(Runs, hasFinished))
    return false;
  // Several ranks may get here at once, and only one can make this.
  return !fs::create_directory(Runs.front() + ".done", /*IgnoreExisting=*/false);
}

} // namespace ferry::report
