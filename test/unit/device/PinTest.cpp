#include "libomptarget/device/PageWatcher.h"
#include "libomptarget/device/PinCache.h"
#include "test/unit/device/DeviceFixture.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

namespace ferry::test {
namespace {

void mapAgain(Bytes Memory) {
  ASSERT_EQ(Pages::map(Memory.data(), Memory.size(), MAP_FIXED_NOREPLACE), Memory.data());
}

/// The ways in which a program can get new pages at an old address.
void unmapAndMap(Bytes Memory) {
  ASSERT_EQ(munmap(Memory.data(), Memory.size()), 0);
  mapAgain(Memory);
}

void mapOver(Bytes Memory) { Pages::map(Memory.data(), Memory.size(), MAP_FIXED); }

void discardOnePage(Bytes Memory) {
  ASSERT_EQ(madvise(Memory.data() + Memory.size() / 2, getpagesize(), MADV_DONTNEED), 0);
}

void moveAway(Bytes Memory) {
  const Pages Elsewhere(Memory.size());
  ASSERT_EQ(mremap(Memory.data(), Memory.size(), Memory.size(),
                   MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, Elsewhere.data()),
            Elsewhere.data());
}

using NewPages = AnyTricksFixture;
RUN_WITH_ANY_TRICKS(NewPages);

TEST_P(NewPages, AreWhatMovesAfterTheOldOnesWent) {
  const Bytes Target = onDevice(MiB);
  for (const auto Replace : {unmapAndMap, mapOver, discardOnePage, moveAway}) {
    const Pages Host(MiB);
    checkRepeatedMoves(Host, Target);
    Mock.loseOldPages(rangeOf(Host));
    Replace(Host);
    checkRepeatedMoves(Host, Target);
  }
}

TEST_P(NewPages, AreWhatMovesAfterTheHeapShrank) {
  const Bytes Target = onDevice(MiB);
  const Bytes Host(static_cast<unsigned char *>(sbrk(MiB)), MiB);
  checkRepeatedMoves(Host, Target);
  Mock.loseOldPages(rangeOf(Host));
  if (sbrk(0) != Host.data() + MiB)
    GTEST_SKIP() << "malloc has moved the break";
  ASSERT_EQ(brk(Host.data()), 0);
  ASSERT_EQ(brk(Host.data() + MiB), 0);
  checkRepeatedMoves(Host, Target);
}

TEST_P(NewPages, AreWhatMovesWhenThreadsTradeAddresses) {
  gpu();
  std::vector<std::jthread> Threads(3);
  for (std::jthread &Thread : Threads)
    Thread = std::jthread([&] {
      const Bytes Target = onDevice(256 * KiB);
      for (int Round = 0; Round < 30; ++Round) {
        const Pages Host(Target.size());
        checkRepeatedMoves(Host, Target);
        Mock.loseOldPages(rangeOf(Host));
      }
    });
}

TEST_P(NewPages, ChildReadsItsMemoryAndParentCarriesOn) {
  const Pages Host(MiB);
  const Bytes Target = onDevice(MiB);
  checkRepeatedMoves(Host, Target);
  Mock.loseOldPages(rangeOf(Host));

  std::fflush(nullptr);
  const pid_t Child = fork();
  if (Child == 0)
    std::exit(sameBytes(Host, Target.data()) && munmap(Host.data(), MiB) == 0 ? 0 : 1);
  int Status = -1;
  waitpid(Child, &Status, 0);
  EXPECT_EQ(Status, 0);
  checkRepeatedMoves(Host, Target);
}

class Pinning : public DeviceFixture {
protected:
  void SetUp() override {
    if (!PageWatcher::create())
      GTEST_SKIP() << "this system does not allow userfaultfd";
  }

  /// The bytes of one upload that needed no staging.
  size_t directBytes(Bytes Host, Bytes Target) {
    const size_t Before = Mock.counts().BytesThroughPins;
    checkUpload(Host, Target);
    return Mock.counts().BytesThroughPins - Before;
  }
};

TEST_F(Pinning, LossIsKnownAsSoonAsAnyThreadCanSeeIt) {
  const std::unique_ptr<PageWatcher> Watcher = PageWatcher::create();
  const size_t Size = getpagesize();
  for (int Round = 0; Round < 300; ++Round) {
    unsigned char *Page = Pages::map(nullptr, Size, 0);
    const HostRange Range = HostRange::of(Page, Size);
    ASSERT_TRUE(Watcher->watch(Range));
    const std::jthread Unmapper([&] { munmap(Page, Size); });
    while (msync(Page, Size, MS_ASYNC) == 0)
      std::this_thread::yield();

    bool Reported = false;
    const bool Complete =
        Watcher->takeLosses([&](HostRange Lost) { Reported |= Lost.overlaps(Range); });
    ASSERT_TRUE(Reported || !Complete);
    while (!Reported)
      Watcher->takeLosses([&](HostRange Lost) { Reported |= Lost.overlaps(Range); });
  }
}

TEST_F(Pinning, MallocArrayThatKeepsMovingTakesOneDirectCopy) {
  std::vector<unsigned char> Host(4 * MiB);
  const Bytes Target = onDevice(Host.size());
  checkUpload(Host, Target);
  checkDownload(Host, Target);
  EXPECT_EQ(Mock.counts().PinCalls, 0U);
  checkRepeatedMoves(Host, Target);

  const size_t Before = Mock.counts().Copies;
  EXPECT_EQ(directBytes(Host, Target), Host.size());
  EXPECT_EQ(Mock.counts().Copies, Before + 1);
  EXPECT_EQ(Mock.counts().PinCalls, 1U);
}

TEST_F(Pinning, SettingMakesTheFirstMoveDirect) {
  Options = parseSettings([](llvm::StringRef Name) {
    return Name == "LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS" ? " True " : nullptr;
  });
  const Pages Host(MiB);
  EXPECT_EQ(directBytes(Host, onDevice(MiB)), MiB);
}

TEST_F(Pinning, LockedRangeStaysPinnedUntilItIsUnlocked) {
  const Pages Host(MiB);
  const Bytes Target = onDevice(MiB);
  gpu().lock(Host.data(), MiB);
  gpu().trim();
  EXPECT_EQ(directBytes(Host, Target), MiB);
  gpu().unlock(Host.data());
  EXPECT_EQ(directBytes(Host, Target), 0U);
}

TEST_F(Pinning, NeighboursThatShareAPageAreBothDirect) {
  const Pages Host(3 * MiB);
  const Bytes Target = onDevice(MiB);
  const std::array Arrays = {Host.subspan(16, MiB), Host.subspan(MiB + 32, MiB)};
  for (const Bytes Array : Arrays)
    checkRepeatedMoves(Array, Target);
  for (const Bytes Array : Arrays)
    EXPECT_EQ(directBytes(Array, Target), MiB);
}

TEST_F(Pinning, FreedPagesAreUnpinnedWithoutAnotherCopy) {
  const Pages Host(MiB);
  checkRepeatedMoves(Host, onDevice(MiB));
  ASSERT_EQ(Mock.counts().Pins, 1U);
  mapOver(Host);
  Mock.awaitNoPins();
}

TEST_F(Pinning, PinStaysWhileACopyUsesItButServesNoOther) {
  const Pages Host(2 * MiB);
  const Bytes Target = onDevice(Host.size());
  checkRepeatedMoves(Host, Target);
  const std::unique_ptr<Queue> Slow = otherQueue();
  ASSERT_OK(Slow->upload(onDevice(MiB).data(), Host.data(), MiB));

  mapOver(Host.last(MiB));
  gpu().trim();
  EXPECT_EQ(directBytes(Host.last(MiB), Target), 0U);
  EXPECT_EQ(Mock.counts().Pins, 1U);
  ASSERT_OK(Slow->wait());
  Mock.awaitNoPins();
}

TEST_F(Pinning, MappingWithAPinnedPartCanStillBeResized) {
  unsigned char *Host = Pages::map(nullptr, 3 * MiB, 0);
  checkRepeatedMoves({Host + MiB, MiB}, onDevice(MiB));
  ASSERT_EQ(Mock.counts().Pins, 1U);
  void *Grown = mremap(Host, 3 * MiB, 64 * MiB, MREMAP_MAYMOVE);
  ASSERT_NE(Grown, MAP_FAILED);
  munmap(Grown, 64 * MiB);
}

TEST_F(Pinning, DriverMayFreeWatchedMemoryWhilePinning) {
  const Pages Host(2 * MiB);
  const Bytes Target = onDevice(MiB);
  // More events than the watcher can remember, while the cache's lock is held.
  Mock.OnPinOrUnpin = [&] {
    for (int Event = 0; Event < 1500; ++Event)
      discardOnePage(Host.last(MiB));
  };
  checkRepeatedMoves(Host.first(MiB), Target);
  EXPECT_GE(Mock.counts().PinCalls, 1U);
  gpu().trim();
  Mock.OnPinOrUnpin = nullptr;
}

TEST_F(Pinning, RangeThatKeepsBeingFreedIsRarelyPinned) {
  const Pages Host(256 * KiB);
  const Bytes Target = onDevice(Host.size());
  for (int Round = 0; Round < 100; ++Round) {
    checkUpload(Host, Target);
    checkDownload(Host, Target);
    Mock.loseOldPages(rangeOf(Host));
    mapOver(Host);
  }
  EXPECT_LE(Mock.counts().PinCalls, 4U);
}

TEST_F(Pinning, SharedMemoryIsNeverPinned) {
  const Pages Host(MiB);
  ASSERT_EQ(
      mmap(Host.data(), MiB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
      Host.data());
  checkRepeatedMoves(Host, onDevice(MiB));
  EXPECT_EQ(Mock.counts().PinCalls, 0U);
}

TEST_F(Pinning, ProgramsOwnPinIsUsedAndLeftAlone) {
  const Pages Host(3 * MiB);
  const Bytes Target = onDevice(Host.size());
  const Bytes Own = Host.subspan(MiB, MiB);
  ASSERT_EQ(MockPlugin::table().pin(nullptr, Own.data(), MiB), FERRY_OK);
  EXPECT_EQ(directBytes(Own, Target), MiB);
  checkRepeatedMoves(Host, Target);
  gpu().trim();
  EXPECT_EQ(Mock.counts().Pins, 1U);
  MockPlugin::table().unpin(nullptr, Own.data());
}

TEST_F(Pinning, PinsAreGivenBackBeforeAPinnedAllocationFails) {
  Mock.PinnedCapacity = 8 * MiB;
  const Pages Host(4 * MiB);
  checkRepeatedMoves(Host, onDevice(Host.size()));
  ASSERT_EQ(Mock.counts().Pins, 1U);
  EXPECT_OK(gpu().allocateTracked(FERRY_MEMORY_PINNED, 8 * MiB).takeError());
}

TEST_F(Pinning, LeastRecentlyUsedPinMakesRoom) {
  const Pages Host(3 * MiB);
  PinCache Cache(2 * MiB);
  const auto MoveIsDirect = [&](size_t Index) {
    const HostRange Range = rangeOf(Host.subspan(Index * MiB, MiB));
    return Cache.plan(MockPlugin::plugin(), nullptr, Range).front().IsPinned;
  };
  for (const size_t Index : {0, 1, 0, 2})
    for (uint32_t Move = 0; Move < PinCache::MovesBeforePinning; ++Move)
      MoveIsDirect(Index);
  EXPECT_EQ(Mock.counts().PinnedBytes, 2 * MiB);
  EXPECT_TRUE(MoveIsDirect(0));
  EXPECT_TRUE(MoveIsDirect(2));
  EXPECT_FALSE(MoveIsDirect(1));
}

TEST(ExitDeathTest, WaitsForBackgroundWorkAndAllowsNoMore) {
  // Runs after the handler that the first hold registers, as a driver's would.
  const auto TearDownDriver = [] {
    std::thread([] { std::fputs(holdExit() ? "allowed" : "refused", stderr); }).join();
  };
  const auto ExitDuringWork = [&] {
    std::atexit(TearDownDriver);
    std::atomic<bool> Holding = false;
    std::thread([&] {
      const auto Hold = holdExit();
      Holding = true;
      // Gives an exit that does not wait the time to show it.
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      std::fputs("finished ", stderr);
    }).detach();
    while (!Holding)
      std::this_thread::yield();
    std::exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(ExitDuringWork(), testing::ExitedWithCode(0), "^finished refused$");
}

using WithoutWatcher = DeviceFixture;

TEST_F(WithoutWatcher, CopiesAreStaged) {
  const Pages Host(MiB);
  const Bytes Target = onDevice(MiB);
  rlimit Files{};
  getrlimit(RLIMIT_NOFILE, &Files);
  const rlimit NoMoreFiles{0, Files.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &NoMoreFiles), 0);
  checkRepeatedMoves(Host, Target);
  setrlimit(RLIMIT_NOFILE, &Files);
  EXPECT_EQ(Mock.counts().PinCalls, 0U);
}

} // namespace
} // namespace ferry::test
