#include "abi/KernelAbi.h"
#include "test/unit/device/DeviceFixture.h"

#include <latch>
#include <thread>

namespace ferry::test {
namespace {

using Start = DeviceFixture;

TEST_F(Start, DeviceOpensOnceAndOnlyWhenUsed) {
  Device &Target = gpu();
  EXPECT_EQ(Mock.counts().Opens, 0U);
  {
    std::vector<std::jthread> Threads(4);
    for (std::jthread &Thread : Threads)
      Thread = std::jthread([&] { EXPECT_OK(Target.start()); });
  }
  EXPECT_EQ(Mock.counts().Opens, 1U);
}

TEST_F(Start, DevicesOpenInParallel) {
  std::latch BothOpening(2);
  Mock.OnOpen = [&] { BothOpening.arrive_and_wait(); };
  Device Second(MockPlugin::plugin(), 1, 1, Mock.info(), Options);
  std::thread Other([&] { EXPECT_OK(Second.start()); });
  EXPECT_OK(gpu().start());
  Other.join();
}

TEST_F(Start, StackSizeIsAppliedOrBlamed) {
  Options.StackBytes = 4 * KiB;
  ASSERT_OK(gpu().start());
  EXPECT_EQ(Mock.counts().StackBytes, 4 * KiB);

  Options.StackBytes = 64 * MiB;
  Device Greedy(MockPlugin::plugin(), 1, 1, Mock.info(), Options);
  EXPECT_NE(llvm::toString(Greedy.start()).find("LIBOMPTARGET_STACK_SIZE"), std::string::npos);
}

TEST_F(Start, EmptyRegionAllocatesNothing) {
  ASSERT_OK(queue().launch(nullptr, {}));
  ASSERT_OK(queue().wait());
  ASSERT_OK(queue().wait());
  EXPECT_EQ(Mock.counts().Allocations, 0U);
  EXPECT_EQ(Mock.counts().Waits, 1U);
}

using Queues = AnyTricksFixture;
RUN_WITH_ANY_TRICKS(Queues);

TEST_P(Queues, EndedThreadsQueueIsFinishedAndReused) {
  const Bytes Target = onDevice(1);
  const Queue *Mine = &queue();
  for (uint8_t Turn = 1; Turn <= 3; ++Turn) {
    std::thread([&] {
      EXPECT_NE(&queue(), Mine);
      EXPECT_OK(queue().fill(Target.data(), Turn, 1));
    }).join();
    EXPECT_EQ(Target[0], Turn);
  }
  EXPECT_EQ(&queue(), Mine);
  EXPECT_EQ(Mock.counts().Queues, 2U);
}

TEST_P(Queues, CountersAreZeroedOnce) {
  const Bytes Counters(static_cast<unsigned char *>(orFatal(queue().counters())),
                       abi::CounterBytes);
  ASSERT_OK(queue().wait());
  EXPECT_EQ(std::ranges::count(Counters, 0), abi::CounterBytes);
  EXPECT_EQ(orFatal(queue().counters()), Counters.data());
  EXPECT_FALSE(queue().hasPendingWork());
}

TEST_P(Queues, OutgrownSlotsStayReservedForTheRunningKernel) {
  void *Old = orFatal(queue().slots(8));
  ASSERT_OK(queue().launch(nullptr, {}));
  void *Grown = orFatal(queue().slots(MiB));
  EXPECT_EQ(orFatal(queue().slots(8)), Grown);
  EXPECT_NE(onDevice(64 * KiB).data(), Old);
}

TEST_P(Queues, TicketsDifferAndAreNotZero) {
  const uint32_t First = queue().nextTicket();
  EXPECT_NE(First, 0U);
  EXPECT_NE(queue().nextTicket(), First);
}

TEST_P(Queues, StagedBytesLastForTheBlockAndForQueuedWork) {
  const Bytes Target = onDevice(8);
  const StagingBlock Kept = orFatal(queue().stage(8));
  std::memcpy(Kept.data(), "kept it", 8);
  ASSERT_OK(queue().uploadStaged(Target.data(), Kept.data(), 8));
  ASSERT_OK(queue().wait());
  {
    const StagingBlock Dropped = orFatal(queue().stage(MiB));
    std::memcpy(Dropped.data(), "dropped", 8);
    ASSERT_OK(queue().uploadStaged(Target.data(), Dropped.data(), 8));
  }
  for (const size_t Size : {size_t{8}, MiB})
    std::memset(orFatal(queue().stage(Size)).data(), 0, Size);
  ASSERT_OK(queue().wait());
  EXPECT_EQ(std::memcmp(Kept.data(), "kept it", 8), 0);
  EXPECT_EQ(std::memcmp(Target.data(), "dropped", 8), 0);
}

TEST_P(Queues, FaultIsReportedByTheNextCallThatWaits) {
  Mock.KernelsFault = true;
  const Pages Host(8 * MiB);
  const Bytes Source = onDevice(Host.size());
  ASSERT_OK(queue().launch(nullptr, {}));
  llvm::Error Err = queue().download(Host.data(), Source.data(), Host.size());
  if (!Err)
    Err = queue().wait();
  EXPECT_TRUE(hasKind(Err, ErrorKind::KernelFault));
  EXPECT_EQ(llvm::toString(std::move(Err)), "illegal address");
  llvm::consumeError(queue().wait());
}

Device *LateUser = nullptr;

[[gnu::destructor]] void useDeviceAfterStaticDestructors() {
  if (!LateUser)
    return;
  Queue &Mine = orFatal(LateUser->queue());
  int Value = 0;
  void *Block = orFatal(LateUser->allocate(sizeof(Value)));
  orFatal(Mine.fill(Block, 1, sizeof(Value)));
  orFatal(Mine.download(&Value, Block, sizeof(Value)));
  orFatal(Mine.wait());
  std::fprintf(stderr, "%x", Value);
}

using QueueDeathTest = DeviceFixture;

TEST_F(QueueDeathTest, WorksFromDestructorFunctions) {
  const auto UseAndExit = [&] {
    queue();
    LateUser = &gpu();
    std::exit(0);
  };
  EXPECT_EXIT(UseAndExit(), testing::ExitedWithCode(0), "^1010101$");
}

using Signals = DeviceFixture;

TEST_F(Signals, AreNotUsedWhereTheDriverMustSeeEachEnd) {
  Mock.NeedsWaits = true;
  queue().hurrySignal();
  EXPECT_EQ(queue().signal(), nullptr);
}

} // namespace
} // namespace ferry::test
