#include "base/CacheFolder.h"

#include <chrono>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <thread>

namespace ferry {
namespace {

constexpr std::string_view Suffix = ".ferry";
constexpr std::string_view TemporaryPrefix = "new-";
constexpr std::chrono::minutes LongestWait{2};
constexpr std::chrono::milliseconds PollInterval{10};
/// Not blocking, in case the name belongs to a pipe.
constexpr int OpenFlags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;

std::string nameOf(uint64_t Id) { return std::to_string(Id).append(Suffix); }

/// Process ids repeat between the machines that share a home folder.
std::string temporaryName() {
  uint64_t Random = 0;
  std::ignore = getrandom(&Random, sizeof(Random), 0);
  return std::string(TemporaryPrefix) + nameOf(Random);
}

/// Profiles have the same suffix.
bool isOwnName(std::string_view Name) {
  Name.remove_prefix(Name.starts_with(TemporaryPrefix) ? TemporaryPrefix.size() : 0);
  const size_t Digits = Name.find_first_not_of("0123456789");
  return Digits != 0 && Digits != std::string_view::npos && Name.substr(Digits) == Suffix;
}

/// An access control list shows in the group's bits.
bool isPrivate(const File &Opened, struct stat &Status) {
  return fstat(Opened.number(), &Status) == 0 && (Status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
         (Status.st_uid == geteuid() || Status.st_uid == 0);
}

} // namespace

CacheFolder::CacheFolder(const std::filesystem::path &Parent, Access Wanted)
    : Path(Parent / "code") {
  if (Wanted == Access::Write) {
    std::error_code Ignored;
    std::filesystem::create_directories(Parent, Ignored);
    if (mkdir(Path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      noteFailure();
      return;
    }
  }
  Handle = File(open(Path.c_str(), O_RDONLY | O_DIRECTORY | OpenFlags));
  struct stat Status = {};
  if (!Handle.isOpen()) {
    if (errno != ENOENT || Wanted == Access::Write)
      noteFailure();
    if (lstat(Path.c_str(), &Status) == 0 && S_ISLNK(Status.st_mode))
      distrust("a link stands in the place of");
  } else if (!isPrivate(Handle, Status)) {
    distrust("other users can write");
  } else if (faccessat(Handle.number(), ".", W_OK, AT_EACCESS) != 0) {
    noteFailure();
  }
}

void CacheFolder::distrust(const std::string &Why) {
  Handle = File();
  Problem = Why + " '" + Path.string() +
            "', so no code is taken from it; remove it, or set FERRY_CACHE_DIR to a folder of your "
            "own";
}

void CacheFolder::noteFailure() {
  const char *Cause = std::strerror(errno);
  Problem = "cannot write '" + Path.string() + "': " + Cause +
            "; set FERRY_CACHE_DIR to another folder, or FERRY_CACHE_SIZE=0 to do without";
}

std::optional<std::string> CacheFolder::read(uint64_t Id, uint64_t MostBytes) const {
  File Entry(openat(Handle.number(), nameOf(Id).c_str(), O_RDONLY | OpenFlags));
  struct stat Status = {};
  if (!isPrivate(Entry, Status) || !S_ISREG(Status.st_mode) ||
      std::cmp_greater(Status.st_size, MostBytes))
    return std::nullopt;
  std::string Bytes(Status.st_size, '\0');
  if (!Entry.read(Bytes.data(), Bytes.size()))
    return std::nullopt;
  futimens(Entry.number(), nullptr);
  return Bytes;
}

void CacheFolder::write(uint64_t Id, std::string_view Bytes) {
  if (!Problem.empty())
    return;
  const int Folder = Handle.number();
  std::string Temporary = temporaryName();
  File Entry(openat(Folder, Temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | OpenFlags,
                    S_IRUSR | S_IWUSR));
  if (Entry.isOpen() && Entry.write(Bytes) &&
      renameat(Folder, Temporary.c_str(), Folder, nameOf(Id).c_str()) == 0)
    return;
  // Another process may have cleared the cache meanwhile.
  if (errno != ENOENT)
    noteFailure();
  unlinkat(Folder, Temporary.c_str(), 0);
}

// Each id is one byte of an empty file. Where locks do not work, everyone does the work.
File CacheFolder::claim(uint64_t Id) const {
  File Locks(openat(Handle.number(), "locks", O_WRONLY | O_CREAT | OpenFlags, S_IRUSR | S_IWUSR));
  struct flock Byte = {.l_type = F_WRLCK,
                       .l_whence = SEEK_SET,
                       .l_start = static_cast<off_t>(Id % INT32_MAX),
                       .l_len = 1};
  const auto Deadline = std::chrono::steady_clock::now() + LongestWait;
  while (fcntl(Locks.number(), F_OFD_SETLK, &Byte) != 0 && errno == EAGAIN &&
         std::chrono::steady_clock::now() < Deadline)
    std::this_thread::sleep_for(PollInterval);
  return Locks;
}

std::vector<CacheFolder::Item> CacheFolder::list() const {
  dirent **Names = nullptr;
  int Count = scandirat(Handle.number(), ".", &Names, nullptr, nullptr);
  std::vector<Item> Items;
  for (int Index = 0; Index < Count; ++Index) {
    const char *Name = Names[Index]->d_name;
    struct stat Status = {};
    if (isOwnName(Name) && fstatat(Handle.number(), Name, &Status, AT_SYMLINK_NOFOLLOW) == 0)
      Items.push_back({Name,
                       static_cast<uint64_t>(Status.st_size),
                       {Status.st_mtim.tv_sec, Status.st_mtim.tv_nsec}});
    std::free(Names[Index]);
  }
  std::free(static_cast<void *>(Names));
  return Items;
}

void CacheFolder::shrinkTo(uint64_t Bytes) const {
  std::vector<Item> Items = list();
  std::ranges::sort(Items, std::greater(), &Item::LastUse);
  uint64_t Total = 0;
  for (const Item &Each : Items)
    if (Total += Each.Bytes; Total > Bytes || Bytes == 0)
      unlinkat(Handle.number(), Each.Name.c_str(), 0);
}

} // namespace ferry
