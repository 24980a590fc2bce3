#include "test/unit/device/DeviceFixture.h"

#include <bit>
#include <random>

namespace ferry::test {
namespace {

using Memory = AnyTricksFixture;
RUN_WITH_ANY_TRICKS(Memory);

TEST_P(Memory, LiveBlocksAreAlignedAndDisjoint) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::map<char *, size_t> Live;
  for (int Step = 0; Step < 10000; ++Step) {
    const size_t Size = 1 + Random() % (size_t{1} << Random() % 21);
    auto *Address = static_cast<char *>(orFatal(gpu().allocate(Size)));
    const size_t Alignment = std::clamp<size_t>(std::bit_ceil(Size), 16, 256);
    ASSERT_EQ(reinterpret_cast<uintptr_t>(Address) % Alignment, 0U) << Size;
    const auto Next = Live.lower_bound(Address);
    ASSERT_TRUE(Next == Live.end() || Address + Size <= Next->first);
    ASSERT_TRUE(Next == Live.begin() ||
                std::prev(Next)->first + std::prev(Next)->second <= Address);
    Live[Address] = Size;
    if (Live.size() > 500) {
      const auto Victim = Live.extract(std::next(Live.begin(), Random() % Live.size()));
      gpu().release(Victim.key(), Victim.mapped());
    }
  }
  for (const auto &[Address, Size] : Live)
    gpu().release(Address, Size);
  gpu().trim();
  EXPECT_EQ(Mock.counts().DeviceBytes, 0U);
}

TEST_P(Memory, EverythingIdleIsGivenBackBeforeAnAllocationFails) {
  Mock.DeviceCapacity = 32 * MiB;
  for (const size_t Size : {size_t{8}, 100 * KiB, 20 * MiB})
    gpu().release(orFatal(gpu().allocate(Size)), Size);
  void *Busy = orFatal(gpu().allocate(MiB));
  ASSERT_OK(queue().fill(Busy, 0, MiB));
  queue().releaseWhenDone(Busy, MiB);

  EXPECT_OK(gpu().allocateTracked(FERRY_MEMORY_DEVICE, 32 * MiB).takeError());
}

TEST_P(Memory, ShortageNamesSizeDeviceAndRemedy) {
  llvm::Error Err = gpu().allocate(3072 * MiB).takeError();
  EXPECT_TRUE(hasKind(Err, ErrorKind::OutOfMemory));
  EXPECT_EQ(llvm::toString(std::move(Err)),
            "out of memory: cannot allocate 3 GiB on device 3 (Mock GPU), which has 1 GiB in all; "
            "map less data at a time, or free memory that this or another program holds there");
  EXPECT_NE(llvm::toString(gpu().allocate(SIZE_MAX).takeError()), "");
}

TEST_P(Memory, TrackedBlockIsFreedOnce) {
  for (const auto Kind : {FERRY_MEMORY_DEVICE, FERRY_MEMORY_PINNED, FERRY_MEMORY_MANAGED}) {
    void *Address = orFatal(gpu().allocateTracked(Kind, 24));
    EXPECT_OK(gpu().releaseTracked(Address));
    llvm::Error Again = gpu().releaseTracked(Address);
    EXPECT_TRUE(hasKind(Again, ErrorKind::NotFound));
    llvm::consumeError(std::move(Again));
  }
}

using Pool = DeviceFixture;

TEST_F(Pool, SteadyStateCallsNoDriver) {
  const auto MapAndUnmap = [&] {
    std::vector<std::pair<void *, size_t>> Blocks;
    for (const size_t Size : {16 * MiB, 16 * MiB, size_t{8}, 5000 * KiB})
      Blocks.emplace_back(orFatal(gpu().allocate(Size)), Size);
    for (int Row = 0; Row < 5000; ++Row)
      Blocks.emplace_back(orFatal(gpu().allocate(256)), 256);
    for (const auto &[Address, Size] : Blocks)
      gpu().release(Address, Size);
  };
  MapAndUnmap();
  const size_t AfterFirst = Mock.counts().Allocations;
  EXPECT_LT(AfterFirst, 16U);
  MapAndUnmap();
  EXPECT_EQ(Mock.counts().Allocations, AfterFirst);
}

TEST_F(Pool, LargeBlockWastesLittle) {
  onDevice(100 * MiB + 1);
  EXPECT_LE(Mock.counts().DeviceBytes, 102 * MiB);
}

TEST_F(Pool, CacheIsBounded) {
  for (size_t Size = 10 * MiB; Size < 40 * MiB; Size += MiB)
    gpu().release(orFatal(gpu().allocate(Size)), Size);
  EXPECT_LE(Mock.counts().DeviceBytes, 256 * MiB);
}

TEST_F(Pool, ThresholdLimitsWhatIsKept) {
  Options.PoolThreshold = MiB;
  for (const size_t Size : {MiB, MiB + 1})
    gpu().release(orFatal(gpu().allocate(Size)), Size);
  EXPECT_EQ(Mock.counts().DeviceBytes, MiB);
}

TEST_F(Pool, CanBeTurnedOff) {
  Options.disable(Trick::Pool);
  gpu().release(orFatal(gpu().allocate(8)), 8);
  EXPECT_EQ(Mock.counts().DeviceBytes, 0U);
}

} // namespace
} // namespace ferry::test
