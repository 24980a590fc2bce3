#include "test/unit/device/DeviceFixture.h"

#include <thread>

namespace ferry::test {
namespace {

using Transfer = AnyTricksFixture;
RUN_WITH_ANY_TRICKS(Transfer);

TEST_P(Transfer, AnySizeArrivesAndBytesBesideItAreUntouched) {
  for (const size_t Size :
       {size_t{0}, size_t{1}, 256 * KiB - 1, 256 * KiB, MiB + 1, 5 * MiB + 3, 35 * MiB + 5}) {
    const Pages Host(Size + 200);
    const Bytes Target = onDevice(Size + 200);
    std::ranges::fill(Host, 0x11);
    std::ranges::fill(Target, 0x22);
    checkRepeatedMoves(Host.subspan(100, Size), Target.subspan(100, Size));
    EXPECT_EQ(std::ranges::count(Host.first(100), 0x11), 100);
    EXPECT_EQ(std::ranges::count(Host.last(100), 0x11), 100);
    EXPECT_EQ(std::ranges::count(Target.first(100), 0x22), 100);
    EXPECT_EQ(std::ranges::count(Target.last(100), 0x22), 100);
  }
}

TEST_P(Transfer, TemporaryMayChangeAtOnce) {
  const Bytes Target = onDevice(1);
  unsigned char Value = 5;
  ASSERT_OK(queue().uploadTemporary(Target.data(), &Value, 1));
  Value = 6;
  ASSERT_OK(queue().wait());
  EXPECT_EQ(Target[0], 5);
}

TEST_P(Transfer, CopiesOfTheSameBytesKeepTheirOrder) {
  const Pages Host(MiB);
  const Bytes First = onDevice(MiB);
  const Bytes Second = onDevice(MiB);
  for (unsigned char Round = 1; Round <= 4; ++Round) {
    for (const size_t Size : {size_t{8}, MiB}) {
      std::ranges::fill(First, Round);
      std::ranges::fill(Second, 0xFF);
      std::ranges::fill(Host, 0);
      ASSERT_OK(queue().download(Host.data(), Second.data(), 8));
      ASSERT_OK(queue().download(Host.data(), First.data(), MiB));
      ASSERT_OK(queue().upload(Second.data(), Host.data(), Size));
      ASSERT_OK(queue().wait());
      EXPECT_TRUE(sameBytes(Host, First.data()));
      EXPECT_TRUE(sameBytes(Second.first(Size), First.data()));
    }
  }
}

TEST_P(Transfer, NeighboursSubRangesAndSuperRangesMoveTogether) {
  const Pages Host(4 * MiB);
  const Bytes Target = onDevice(Host.size());
  const Bytes Left = Host.subspan(MiB + 16, MiB);
  const Bytes Right = Host.subspan(2 * MiB + 32, MiB);
  for (const Bytes Part : {Left, Right, Left.subspan(5000, 300 * KiB), Left.last(8),
                           Host.subspan(MiB - 8, 16), Bytes(Host), Left})
    checkRepeatedMoves(Part, Target);
}

TEST_P(Transfer, ReadOnlyMemoryIsUploaded) {
  const Pages Host(MiB);
  const Bytes Target = onDevice(MiB);
  writePattern(Host, 1);
  ASSERT_EQ(mprotect(Host.data(), MiB, PROT_READ), 0);
  for (int Round = 0; Round < 4; ++Round) {
    std::ranges::fill(Target, 0);
    ASSERT_OK(queue().upload(Target.data(), Host.data(), MiB));
    ASSERT_OK(queue().wait());
    EXPECT_TRUE(sameBytes(Host, Target.data()));
  }
  EXPECT_EQ(Mock.counts().PinCalls, 0U);
}

TEST_P(Transfer, StagingIsBoundedWhenNobodyWaits) {
  const Pages Host(64 * KiB);
  const Bytes Target = onDevice(Host.size());
  for (int Copy = 0; Copy < 1500; ++Copy)
    ASSERT_OK(queue().upload(Target.data(), Host.data(), Host.size()));
  EXPECT_LE(Mock.counts().PinnedBytes, 40 * MiB);
  ASSERT_OK(queue().wait());
}

TEST_P(Transfer, ThreadsShareTheDevice) {
  gpu();
  std::vector<std::jthread> Threads(4);
  for (std::jthread &Thread : Threads)
    Thread = std::jthread([&] {
      const Pages Host(2 * MiB);
      checkRepeatedMoves(Host, onDevice(Host.size()));
    });
}

TEST_P(Transfer, DataMovesBetweenAndWithinDevices) {
  constexpr size_t Size = 9 * MiB + 5;
  const Bytes Source = onDevice(Size);
  writePattern(Source, 1);
  const ferry_plugin OtherTable = MockPlugin::table();
  Device Sibling(MockPlugin::plugin(), 1, 1, Mock.info(), Options);
  Device Stranger(orFatal(Plugin::fromTable(OtherTable)), 0, 2, Mock.info(), Options);
  for (Device *To : {&gpu(), &Sibling, &Stranger}) {
    void *Destination = orFatal(To->allocateTracked(FERRY_MEMORY_DEVICE, Size));
    ASSERT_OK(copyBetweenDevices(*To, Destination, gpu(), Source.data(), Size));
    EXPECT_TRUE(sameBytes(Source, Destination));
  }
}

using Staging = DeviceFixture;

TEST_F(Staging, DriverSeesNoPageableMemoryAndAllocatesOnlyAtFirst) {
  Options.disable(Trick::Pinning);
  const Pages Host(6 * MiB);
  const Bytes Target = onDevice(Host.size());
  const auto Move = [&] {
    checkUpload(Host, Target);
    checkDownload(Host.first(8), Target);
  };
  Move();
  Move();
  const size_t AfterFirst = Mock.counts().Allocations;
  for (int Round = 0; Round < 3; ++Round)
    Move();
  EXPECT_EQ(Mock.counts().Allocations, AfterFirst);
  EXPECT_EQ(Mock.counts().PageableCopies, 0U);
  EXPECT_EQ(Mock.counts().PinCalls, 0U);
}

TEST_F(Staging, CpuDeviceJustCopies) {
  ferry_device_info Info = Mock.info();
  Info.Kind = FERRY_DEVICE_CPU;
  Device Cpu(MockPlugin::plugin(), 0, 0, Info, Options);
  const Pages Host(2 * MiB);
  void *Target = orFatal(Cpu.allocateTracked(FERRY_MEMORY_DEVICE, Host.size()));
  for (int Round = 0; Round < 4; ++Round)
    ASSERT_OK(orFatal(Cpu.queue()).upload(Target, Host.data(), Host.size()));
  ASSERT_OK(orFatal(Cpu.queue()).wait());
  EXPECT_EQ(Mock.counts().PageableCopies, 4U);
  EXPECT_EQ(Mock.counts().PinnedBytes, 0U);
}

} // namespace
} // namespace ferry::test
