/// \file
/// Puts the input in the place of a cache entry. Only the entry that the cache itself would write,
/// in a file that others cannot write, may be a hit; and every miss must be repaired.
#include "base/DiskCache.h"
#include "test/fuzz/Target.h"

/// Random names for temporary files would make runs differ.
extern "C" ssize_t getrandom(void *, size_t Size, unsigned) { return static_cast<ssize_t>(Size); }

namespace ferry::test {
namespace {

namespace fs = std::filesystem;

/// The bits of the input's first byte. Its second is the length of the key's text, which follows,
/// and the rest is the entry.
enum Flag : uint8_t {
  AddKey = 1,
  AddChecksum = 2,
  OthersWriteEntry = 4,
  OthersWriteFolder = 8,
  EntryIsLink = 16,
  LimitIsSmall = 32
};
constexpr uint64_t SmallLimit = 400, LargeLimit = 1 << 20;

std::string checksumOf(std::string_view Value) {
  const uint64_t Hash = std::hash<std::string_view>()(Value);
  return {reinterpret_cast<const char *>(&Hash), sizeof Hash};
}

/// The value that Entry holds for Key, by the format's definition.
std::optional<std::string> valueIn(std::string_view Entry, const CacheKey &Key) {
  if (Entry.size() < Key.bytes().size() + sizeof(uint64_t))
    return std::nullopt;
  std::string Value(Entry.substr(Key.bytes().size()));
  Value.resize(Value.size() - sizeof(uint64_t));
  return Entry == Key.bytes() + Value + checksumOf(Value) ? std::optional(Value) : std::nullopt;
}

/// Lets the cache choose the file, and leaves no other entry.
fs::path fileOf(const CacheKey &Key) {
  const DiskCache Disk(scratchFolder(), LargeLimit);
  Disk.clear();
  Disk.store(Key, "");
  require(Disk.survey().Entries == 1 && Disk.find(Key) == "");
  for (const fs::directory_entry &Each : fs::directory_iterator(scratchFolder() / "code"))
    if (Each.path().extension() == ".ferry")
      return Each;
  std::abort();
}

void plant(const fs::path &Path, std::string_view Entry, uint8_t Flags) {
  const fs::path Real = Flags & EntryIsLink ? scratchFolder() / "elsewhere" : Path;
  writeFile(Real, Entry);
  if (Flags & OthersWriteEntry)
    fs::permissions(Real, fs::perms::group_write, fs::perm_options::add);
  if (Real != Path) {
    fs::remove(Path);
    fs::create_symlink(Real, Path);
  }
}

} // namespace

void fuzz(std::string_view Input) {
  if (Input.size() < 2)
    return;
  const auto Flags = static_cast<uint8_t>(Input[0]);
  const std::string_view Text = Input.substr(2, static_cast<uint8_t>(Input[1]));
  const std::string Body(Input.substr(2 + Text.size()));
  const CacheKey Key = {"fuzz", Text};
  const std::string Entry =
      (Flags & AddKey ? Key.bytes() : "") + Body + (Flags & AddChecksum ? checksumOf(Body) : "");
  const fs::path Path = fileOf(Key);
  plant(Path, Entry, Flags);

  const DiskCache Disk(scratchFolder(), Flags & LimitIsSmall ? SmallLimit : LargeLimit);
  if (Flags & OthersWriteFolder) {
    fs::permissions(Path.parent_path(), fs::perms::all);
    require(!Disk.find(Key) && Disk.findOrMake(Key, [] { return "made"; }) == "made");
    fs::permissions(Path.parent_path(), fs::perms::owner_all);
  }
  const bool IsRead =
      !(Flags & (OthersWriteEntry | EntryIsLink)) && Entry.size() <= Disk.limitBytes();
  const std::optional<std::string> Stored = IsRead ? valueIn(Entry, Key) : std::nullopt;
  require(Disk.find(Key) == Stored);
  const std::string Value = Stored.value_or("made");
  require(Disk.findOrMake(Key, [] { return "made"; }) == Value);
  require(Disk.find(Key) == Value && Disk.survey().Bytes <= Disk.limitBytes());
}

} // namespace ferry::test
