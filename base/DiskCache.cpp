#include "base/DiskCache.h"

#include "base/ByteCount.h"
#include "base/CacheFolder.h"
#include "base/Environment.h"
#include "base/Warning.h"

#include <atomic>
#include <cstdio>

namespace ferry {
namespace {

using Access = CacheFolder::Access;

constexpr uint64_t DefaultLimit = uint64_t{1} << 30;
/// Starts every key, so releases with different formats share a folder and its limit in peace.
constexpr std::string_view Format = "Ferry cache, format 1\n";

// An entry is the key, the value, and the value's hash. Its file is named for the key's hash.

uint64_t hashOf(std::string_view Bytes) { return std::hash<std::string_view>()(Bytes); }

std::string bytesOf(uint64_t Word) { return {reinterpret_cast<const char *>(&Word), sizeof(Word)}; }

std::optional<std::string> readEntry(const CacheFolder &Files, const CacheKey &Key,
                                     uint64_t MostBytes) {
  std::optional<std::string> Entry = Files.read(hashOf(Key.bytes()), MostBytes);
  size_t Overhead = Key.bytes().size() + sizeof(uint64_t);
  if (!Entry || Entry->size() < Overhead || !Entry->starts_with(Key.bytes()))
    return std::nullopt;
  std::string Value = Entry->substr(Key.bytes().size(), Entry->size() - Overhead);
  if (!Entry->ends_with(bytesOf(hashOf(Value))))
    return std::nullopt;
  return Value;
}

void warnOnce(const std::string &Problem) {
  static std::atomic_flag HasWarned;
  if (!Problem.empty() && !HasWarned.test_and_set())
    printWarningOnce("compiled code is not kept for the next run: " + Problem);
}

std::filesystem::path chooseFolder() {
  std::filesystem::path Home = variable("HOME");
  std::filesystem::path Caches = variable("XDG_CACHE_HOME");
  std::string Chosen = settingText("FERRY_CACHE_DIR");
  if (Chosen == "~")
    return Home;
  if (!Chosen.empty())
    return Chosen.starts_with("~/") ? Home / Chosen.substr(2) : std::filesystem::path(Chosen);
  if (Caches.is_absolute())
    return Caches / "ferry";
  return Home.is_absolute() ? Home / ".cache" / "ferry" : "";
}

} // namespace

CacheKey::CacheKey(std::initializer_list<std::string_view> Parts) : Bytes(Format) {
  Bytes += bytesOf(Parts.size());
  for (std::string_view Part : Parts)
    Bytes.append(bytesOf(Part.size())).append(Part);
}

// The host library warns of a size that is not valid.
DiskCache DiskCache::fromEnvironment() {
  return {chooseFolder(), parseByteCount(settingText("FERRY_CACHE_SIZE")).value_or(DefaultLimit)};
}

std::optional<std::string> DiskCache::find(const CacheKey &Key) const {
  return isOn() ? readEntry(CacheFolder(Folder, Access::Read), Key, largestEntry()) : std::nullopt;
}

void DiskCache::store(const CacheKey &Key, std::string_view Value) const {
  if (!isOn())
    return;
  if (const uint64_t Bytes = Key.bytes().size() + Value.size() + sizeof(uint64_t);
      Bytes > largestEntry())
    return warnOnce(
        "it takes " + std::to_string(Bytes) + " bytes, and an entry may have " +
        std::to_string(largestEntry()) +
        (Bytes > LargestEntry ? "; build the program for this GPU" : "; raise FERRY_CACHE_SIZE"));
  std::string Entry = Key.bytes();
  Entry.append(Value).append(bytesOf(hashOf(Value)));
  CacheFolder Files(Folder, Access::Write);
  Files.write(hashOf(Key.bytes()), Entry);
  Files.shrinkTo(LimitBytes);
  warnOnce(Files.problem());
}

std::optional<std::string>
DiskCache::findOrMake(const CacheKey &Key,
                      const std::function<std::optional<std::string>()> &Make) const {
  if (!isOn())
    return Make();
  if (std::optional<std::string> Value = find(Key))
    return Value;
  CacheFolder Files(Folder, Access::Write);
  File Claim = Files.claim(hashOf(Key.bytes()));
  if (std::optional<std::string> Value = readEntry(Files, Key, largestEntry()))
    return Value;
  std::optional<std::string> Value = Make();
  if (Value)
    store(Key, *Value);
  return Value;
}

DiskCache::Survey DiskCache::survey() const {
  if (Folder.empty())
    return {.Problem = "there is no home folder; set FERRY_CACHE_DIR"};
  CacheFolder Files(Folder, Access::Read);
  Survey Found = {.Problem = Files.problem()};
  for (const CacheFolder::Item &Each : Files.list()) {
    ++Found.Entries;
    Found.Bytes += Each.Bytes;
  }
  return Found;
}

void DiskCache::clear() const {
  if (!Folder.empty())
    CacheFolder(Folder, Access::Read).shrinkTo(0);
}

} // namespace ferry
