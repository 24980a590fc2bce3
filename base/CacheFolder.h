/// \file
/// The files of the disk cache: who may have written them, how they appear and when they go.
#ifndef FERRY_BASE_CACHEFOLDER_H
#define FERRY_BASE_CACHEFOLDER_H

#include "base/File.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

/// The subfolder "code" of the cache's folder, if no other user can write it. All access goes
/// through its descriptor, so it does not matter who can rename the folders above it.
class CacheFolder {
public:
  enum class Access : uint8_t { Read, Write };
  /// For writing, the folder is created if need be.
  CacheFolder(const std::filesystem::path &Parent, Access Wanted);

  /// Why the access, or the latest write, failed, with the remedy; or empty.
  const std::string &problem() const { return Problem; }

  /// Counts as a use of the file. Empty for one that is larger, that is a link, or that another
  /// user can write.
  std::optional<std::string> read(uint64_t Id, uint64_t MostBytes) const;
  /// Readers see the old file or the whole new one.
  void write(uint64_t Id, std::string_view Bytes);
  /// Waits, for a limited time, until no other folder object has claimed Id. The claim lasts as
  /// long as the result.
  File claim(uint64_t Id) const;

  struct Item {
    std::string Name;
    uint64_t Bytes;
    std::pair<int64_t, int64_t> LastUse; ///< Seconds and nanoseconds.
  };
  /// Includes files that are being written, or whose writer died.
  std::vector<Item> list() const;
  /// Removes the least recently used files.
  void shrinkTo(uint64_t Bytes) const;

private:
  void distrust(const std::string &Why);
  void noteFailure();

  std::filesystem::path Path;
  File Handle;
  std::string Problem;
};

} // namespace ferry

#endif // FERRY_BASE_CACHEFOLDER_H
