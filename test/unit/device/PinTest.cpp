#include "test/unit/device/DeviceFixture.h"

#include <sys/wait.h>

namespace ferry::test {
namespace {

class Pinning : public DeviceFixture {
protected:
  void lock(Bytes Host) {
    orFatal(gpu().start());
    gpu().lock(Host.data(), Host.data(), Host.size());
  }

  /// The bytes of one upload that needed no staging.
  size_t directBytes(Bytes Host) {
    const size_t Before = Mock.counts().BytesThroughPins;
    checkUpload(Host, onDevice(Host.size()));
    return Mock.counts().BytesThroughPins - Before;
  }
};

TEST_F(Pinning, NothingIsPinnedUnasked) {
  const Pages Host(4 * MiB);
  checkRepeatedMoves(Host, onDevice(Host.size()));
  EXPECT_EQ(Mock.counts().PinCalls, 0U);
}

TEST_F(Pinning, LockedRangeStaysPinnedUntilItIsUnlocked) {
  const Pages Host(MiB);
  lock(Host);
  gpu().trim();
  EXPECT_EQ(directBytes(Host), MiB);
  gpu().unlock(Host.data());
  EXPECT_EQ(directBytes(Host), 0U);
}

TEST_F(Pinning, TwoLocksShareAPin) {
  const Pages Host(MiB);
  lock(Host);
  gpu().lock(&Host, Host.data(), MiB);
  gpu().unlock(Host.data());
  EXPECT_EQ(directBytes(Host), MiB);
  gpu().unlock(&Host);
  EXPECT_EQ(Mock.counts().Pins, 0U);
}

TEST_F(Pinning, CopyIsSplitAtTheEdgesOfPins) {
  const Pages Host(3 * MiB);
  const std::array Neighbours = {Host.subspan(16, MiB), Host.subspan(MiB + 32, MiB)};
  for (const Bytes Each : Neighbours)
    lock(Each);
  EXPECT_EQ(directBytes(Host), 2 * MiB);
  checkDownload(Host, onDevice(Host.size()));
  for (const Bytes Each : Neighbours)
    gpu().unlock(Each.data());
}

TEST_F(Pinning, PinStaysWhileACopyUsesIt) {
  const Pages Host(MiB);
  lock(Host);
  ASSERT_OK(queue().upload(onDevice(MiB).data(), Host.data(), MiB));
  gpu().unlock(Host.data());
  EXPECT_EQ(Mock.counts().Pins, 1U);
  ASSERT_OK(queue().wait());
  EXPECT_EQ(Mock.counts().Pins, 0U);
}

TEST_F(Pinning, ChildReadsItsMemoryAndParentStagesFromThenOn) {
  const Pages Host(MiB);
  const Bytes Target = onDevice(MiB);
  lock(Host);
  checkUpload(Host, Target);
  const pid_t Child = fork();
  if (Child == 0)
    _exit(sameBytes(Host, Target.data()) ? 0 : 1);
  int Status = -1;
  waitpid(Child, &Status, 0);
  EXPECT_EQ(Status, 0);
  EXPECT_EQ(directBytes(Host), 0U);
  gpu().unlock(Host.data());
}

TEST_F(Pinning, ProgramsOwnPinIsUsedAndLeftAlone) {
  const Pages Host(3 * MiB);
  const Bytes Own = Host.subspan(MiB, MiB);
  ASSERT_EQ(MockPlugin::table().pin(nullptr, Own.data(), MiB), FERRY_OK);
  lock(Own);
  EXPECT_EQ(directBytes(Own), MiB);
  checkRepeatedMoves(Host, onDevice(Host.size()));
  gpu().unlock(Own.data());
  EXPECT_EQ(Mock.counts().Pins, 1U);
  MockPlugin::table().unpin(nullptr, Own.data());
}

} // namespace
} // namespace ferry::test
