/// \file
/// Keeps compiled code between runs, for any number of threads and processes at once.
///
/// Nothing here fails. An entry that is damaged or too large is a miss, and is replaced. A folder
/// that cannot be written is only read, and one that other users can write is not used; either gets
/// one warning, at the first miss.
#ifndef FERRY_BASE_DISKCACHE_H
#define FERRY_BASE_DISKCACHE_H

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>

namespace ferry {

/// All that a result depends on: who makes it, the compiler's version, the device, the options and
/// the input. An entry holds its whole key, so two keys are never confused.
class CacheKey {
public:
  CacheKey(std::initializer_list<std::string_view> Parts);
  const std::string &bytes() const { return Bytes; }

private:
  std::string Bytes;
};

class DiskCache {
public:
  /// Of a key and its value together, whatever the limit.
  static constexpr uint64_t LargestEntry = uint64_t{4} << 30;

  /// Touches nothing yet. With no folder or a limit of 0 the cache is off.
  DiskCache(std::filesystem::path Folder, uint64_t LimitBytes)
      : Folder(std::move(Folder)), LimitBytes(LimitBytes) {}
  /// The cache that FERRY_CACHE_DIR and FERRY_CACHE_SIZE describe.
  static DiskCache fromEnvironment();

  const std::filesystem::path &folder() const { return Folder; }
  uint64_t limitBytes() const { return LimitBytes; }
  bool isOn() const { return !Folder.empty() && LimitBytes != 0; }

  std::optional<std::string> find(const CacheKey &Key) const;
  /// Adds or replaces an entry, then removes the least recently used ones beyond the limit.
  void store(const CacheKey &Key, std::string_view Value) const;
  /// Finds the value, or stores and returns what Make returns, unless that is nothing. Of those who
  /// miss one key together, one calls Make, and the others wait for it for up to two minutes.
  std::optional<std::string>
  findOrMake(const CacheKey &Key, const std::function<std::optional<std::string>()> &Make) const;

  struct Survey {
    uint64_t Entries = 0;
    uint64_t Bytes = 0;
    std::string Problem; ///< Why nothing can be added, with the remedy; or empty.
  };
  Survey survey() const;
  /// Removes all entries that it can, and no other file.
  void clear() const;

private:
  uint64_t largestEntry() const { return std::min(LimitBytes, LargestEntry); }

  std::filesystem::path Folder;
  uint64_t LimitBytes;
};

} // namespace ferry

#endif // FERRY_BASE_DISKCACHE_H
