/// \file
/// The disk cache, in a folder of each case's own.
#include "base/DiskCache.h"
#include "base/CacheFolder.h"
#include "test/plugins/Harness.h"

#include <fstream>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ferry::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr uid_t Nobody = 65534;

class Cache : public testing::Test {
protected:
  ~Cache() override {
    std::error_code Ignored;
    fs::permissions(Root / "code", fs::perms::owner_all, Ignored);
    fs::remove_all(Root);
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> Paths;
    for (const auto &Each : fs::directory_iterator(Root / "code"))
      if (Each.path().extension() == ".ferry")
        Paths.push_back(Each);
    return Paths;
  }

  std::optional<std::string> make(const char *Value) const {
    return Disk.findOrMake(Key, [&] { return Value; });
  }

  /// What a miss prints, which must still give the value.
  std::string warningOfMisses() const {
    testing::internal::CaptureStderr();
    for (const char *Name : {"one", "two"})
      EXPECT_EQ(Disk.findOrMake({Name}, [] { return "made"; }), "made");
    std::string Said = testing::internal::GetCapturedStderr();
    EXPECT_EQ(std::ranges::count(Said, '\n'), 1) << Said;
    return Said;
  }

  fs::path Root = testing::TempDir() + "ferry cache " + std::to_string(getpid());
  DiskCache Disk{Root, 10'000};
  CacheKey Key = {"ab", "c"};
};

TEST_F(Cache, ValueIsMadeOnceForEachKey) {
  EXPECT_EQ(Disk.findOrMake(Key, [] { return std::nullopt; }), std::nullopt);
  EXPECT_EQ(make("first"), "first");
  EXPECT_EQ(make("second"), "first");
  EXPECT_EQ(Disk.find({"a", "bc"}), std::nullopt);
  Disk.store(Key, "third");
  EXPECT_EQ(make("fourth"), "third");
}

TEST_F(Cache, AnyDamageIsAMissAndIsRepaired) {
  make("value");
  fs::path Path = entries().at(0);
  const std::string Sound = readFile(Path);
  for (size_t Index = 0; Index < Sound.size(); ++Index) {
    std::string Flipped = Sound;
    Flipped[Index] ^= 1;
    for (const std::string &Damaged : {Flipped, Sound.substr(0, Index), Sound + "x"}) {
      std::ofstream(Path, std::ios::binary) << Damaged;
      ASSERT_EQ(Disk.find(Key), std::nullopt) << Index;
      ASSERT_EQ(make("value"), "value");
      ASSERT_EQ(readFile(Path), Sound);
    }
  }
}

TEST_F(Cache, LeastRecentlyUsedEntriesGoFirst) {
  const std::string Value(4000, 'v');
  Disk.store({"used"}, Value);
  Disk.store({"unused"}, Value);
  for (const fs::path &Path : entries())
    fs::last_write_time(Path, fs::last_write_time(Path) - std::chrono::hours(1));
  EXPECT_EQ(Disk.find({"used"}), Value);
  Disk.store({"new"}, Value);
  EXPECT_EQ(Disk.survey().Entries, 2U);
  EXPECT_EQ(Disk.find({"used"}), Value);
  EXPECT_EQ(Disk.find({"new"}), Value);
}

TEST_F(Cache, ClearingLeavesOtherFiles) {
  make("value");
  std::ofstream(Root / "code" / "notes") << "mine";
  std::ofstream(Root / "code" / "run.alone.ferry") << "a profile";
  Disk.clear();
  EXPECT_EQ(Disk.survey().Bytes, 0U);
  EXPECT_EQ(readFile(Root / "code" / "notes"), "mine");
  EXPECT_EQ(readFile(Root / "code" / "run.alone.ferry"), "a profile");
}

TEST_F(Cache, SixtyFourRanksCompileOnce) {
  constexpr int Ranks = 64;
  std::array<int, 2> Gate{};
  ASSERT_EQ(pipe(Gate.data()), 0);
  for (int Rank = 0; Rank < Ranks; ++Rank) {
    if (fork() != 0)
      continue;
    char Byte = 0;
    close(Gate[1]);
    std::ignore = read(Gate[0], &Byte, 1);
    auto Compile = [&] {
      std::ofstream(Root / "compilations", std::ios::app) << 'x';
      return "value";
    };
    _exit(Disk.findOrMake(Key, Compile) == "value" ? 0 : 1);
  }
  close(Gate[0]);
  close(Gate[1]);
  for (int Status = -1; wait(&Status) > 0;)
    EXPECT_EQ(Status, 0);
  EXPECT_EQ(readFile(Root / "compilations"), "x");
  EXPECT_EQ(entries().size(), 1U);
}

TEST_F(Cache, NoCodeComesFromWhatOthersCanWrite) {
  make("value");
  fs::permissions(entries().at(0), fs::perms::group_write, fs::perm_options::add);
  EXPECT_EQ(make("again"), "again");
  fs::permissions(Root / "code", fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(Disk.find(Key), std::nullopt);
  inChild([&] { EXPECT_THAT(warningOfMisses(), HasSubstr("other users can write")); });
}

TEST_F(Cache, NoCodeComesFromAnotherUser) {
  if (geteuid() != 0)
    GTEST_SKIP() << "only root can give files away";
  make("value");
  ASSERT_EQ(chown(entries().at(0).c_str(), Nobody, -1), 0);
  EXPECT_EQ(make("again"), "again");
  ASSERT_EQ(chown((Root / "code").c_str(), Nobody, -1), 0);
  EXPECT_EQ(Disk.find(Key), std::nullopt);
  inChild([&] { EXPECT_THAT(warningOfMisses(), HasSubstr("other users can write")); });
}

TEST_F(Cache, EntryThatIsNoPlainFileIsReplaced) {
  make("value");
  const fs::path Entry = entries().at(0);
  fs::rename(Entry, Root / "elsewhere");
  const std::string Sound = readFile(Root / "elsewhere");
  fs::create_symlink(Root / "elsewhere", Entry);
  EXPECT_EQ(make("second"), "second");
  EXPECT_EQ(readFile(Root / "elsewhere"), Sound);
  fs::remove(Entry);
  ASSERT_EQ(mkfifo(Entry.c_str(), S_IRWXU), 0);
  EXPECT_EQ(make("third"), "third");
  EXPECT_EQ(Disk.find(Key), "third");
}

TEST_F(Cache, OnlyTheFoldersAboveMayBeLinks) {
  make("value");
  fs::create_directory_symlink(Root, Root / "link");
  EXPECT_EQ(DiskCache(Root / "link", Disk.limitBytes()).find(Key), "value");
  fs::rename(Root / "code", Root / "moved");
  fs::create_directory_symlink(Root / "moved", Root / "code");
  EXPECT_EQ(Disk.find(Key), std::nullopt);
  inChild([&] { EXPECT_THAT(warningOfMisses(), HasSubstr("a link stands in the place of")); });
}

TEST_F(Cache, WhoeverCanWriteTheParentCannotSwapTheFolder) {
  inChild([&] {
    umask(0);
    make("value");
  });
  ASSERT_EQ(fs::status(Root).permissions(), fs::perms::all);
  EXPECT_EQ(Disk.find(Key), "value");
  const uint64_t Id = std::stoull(entries().at(0).stem());
  const std::string Sound = readFile(entries().at(0));

  const CacheFolder Checked(Root, CacheFolder::Access::Read);
  const fs::path Entry = entries().at(0);
  fs::rename(Root / "code", Root / "moved");
  fs::create_directory(Root / "code");
  fs::permissions(Root / "code", fs::perms::all);
  std::ofstream(Entry) << "swapped";
  EXPECT_EQ(Checked.read(Id, Disk.limitBytes()), Sound);
}

TEST_F(Cache, HugeEntryIsNotRead) {
  make("value");
  fs::resize_file(entries().at(0), 256 * DiskCache::LargestEntry);
  EXPECT_EQ(DiskCache(Root, UINT64_MAX).find(Key), std::nullopt);
  EXPECT_EQ(make("again"), "again");
  EXPECT_EQ(Disk.find(Key), "again");
}

TEST_F(Cache, ValueBeyondTheLimitIsReportedAndEvictsNothing) {
  make("value");
  inChild([&] {
    Disk = {Root, 50};
    EXPECT_THAT(warningOfMisses(), HasSubstr("an entry may have 50; raise FERRY_CACHE_SIZE"));
  });
  EXPECT_EQ(Disk.find(Key), "value");
}

TEST_F(Cache, ReadOnlyFolderIsStillRead) {
  make("value");
  fs::permissions(Root, fs::perms(0755));
  fs::permissions(entries().at(0), fs::perms(0444));
  fs::permissions(Root / "code", fs::perms(0555));
  inChild([&] {
    // Root can write anywhere.
    ASSERT_TRUE(geteuid() != 0 || seteuid(Nobody) == 0);
    EXPECT_EQ(make("other"), "value");
    EXPECT_THAT(warningOfMisses(), HasSubstr("Permission denied; set FERRY_CACHE_DIR"));
  });
}

TEST_F(Cache, FileInPlaceOfTheFolderIsReported) {
  std::ofstream(Root) << "mine";
  inChild([&] { EXPECT_THAT(warningOfMisses(), HasSubstr("Not a directory")); });
  EXPECT_EQ(readFile(Root), "mine");
}

TEST_F(Cache, SettingsChooseFolderAndLimit) {
  inChild([&] {
    clearenv();
    EXPECT_FALSE(DiskCache::fromEnvironment().isOn());
    setenv("HOME", "/home/user", 1);
    EXPECT_EQ(DiskCache::fromEnvironment().folder(), "/home/user/.cache/ferry");
    setenv("XDG_CACHE_HOME", "/caches", 1);
    EXPECT_EQ(DiskCache::fromEnvironment().folder(), "/caches/ferry");
    setenv("FERRY_CACHE_DIR", "~", 1);
    EXPECT_EQ(DiskCache::fromEnvironment().folder(), "/home/user");
    setenv("FERRY_CACHE_DIR", (" '" + Root.string() + "' ").c_str(), 1);
    setenv("FERRY_CACHE_SIZE", " 2 MiB\r", 1);
    EXPECT_EQ(DiskCache::fromEnvironment().folder(), Root);
    EXPECT_EQ(DiskCache::fromEnvironment().limitBytes(), 2U << 20);
    setenv("FERRY_CACHE_SIZE", "0", 1);
    EXPECT_EQ(DiskCache::fromEnvironment().findOrMake(Key, [] { return "made"; }), "made");
    EXPECT_FALSE(fs::exists(Root));
  });
}

} // namespace
} // namespace ferry::test
