/// \file
/// Quotes the program's source, where it can still be read.
#ifndef FERRY_TOOLS_REPORT_SOURCES_H
#define FERRY_TOOLS_REPORT_SOURCES_H

#include "tools/report/Profile.h"

namespace ferry::report {

struct Excerpt {
  /// From the location's line: the directive with its continuations, and the line after it. Their
  /// common indentation is gone. Empty if the file cannot be read.
  std::vector<std::string> Lines;
  bool IsNewerThanRun = false;
};

class Sources {
public:
  explicit Sources(const Profile &Whole) : Whole(Whole) {}

  /// A relative path is tried from where the program ran, then from here.
  Excerpt quote(const Location &Where);
  /// Whether the directive there, as it was in the run, is known to have this word.
  bool says(const Location &Where, llvm::StringRef Word);

private:
  struct File {
    std::string Text;
    std::vector<uint32_t> LineStarts;
    bool IsNewerThanRun = false;
  };

  std::optional<File> read(const std::string &Path) const;
  /// Has no lines if it cannot be read.
  const File &fileCalled(const std::string &Name);

  const Profile &Whole;
  std::map<std::string, File> Files;
};

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_SOURCES_H
