/// \file
/// The folder of one `ferry run`, which the ranks of a job share without talking to each other.
#ifndef FERRY_TOOLS_REPORT_RUNFOLDER_H
#define FERRY_TOOLS_REPORT_RUNFOLDER_H

#include "libomptarget/profile/RecordFile.h"

#include "llvm/Support/Error.h"

namespace ferry::report {

class RunFolder {
public:
  /// Makes the folder, or a new one if Named is empty, and claims this rank's place in it. Fails if
  /// it holds an earlier profile. Gives null, after a warning, if it cannot be written.
  static llvm::Expected<std::unique_ptr<RunFolder>> claim(std::string Named,
                                                          llvm::StringRef Command);

  const std::string &name() const { return Name; }
  llvm::StringRef absolutePath() const;

  /// Marks the run as one under ncu, and gives the path for its log.
  std::string beginCounting();
  /// Moves the log's figures into the run's file.
  llvm::Error endCounting();

  /// Saves how the command ended, from what waitpid gave.
  void finish(int WaitStatus, profile::Nanoseconds Elapsed);
  /// Whether every rank has finished, for just one of them. Never if their number is unknown.
  bool isLastToFinish() const;
  /// Whether this is the first of an unknown number of ranks.
  bool leadsUnknownRanks() const { return Facts.Rank == 0 && Facts.Ranks == 0; }

private:
  RunFolder(std::string Name, std::unique_ptr<profile::RecordFile> File, profile::RunRecord &Facts)
      : Name(std::move(Name)), File(std::move(File)), Facts(Facts) {}

  std::string logPath() const { return File->path() + ".csv"; }
  bool hasRoom() const;

  std::string Name;
  std::unique_ptr<profile::RecordFile> File;
  profile::RunRecord &Facts;
};

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_RUNFOLDER_H
