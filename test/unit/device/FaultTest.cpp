#include "abi/ClangAbi.h"
#include "abi/KernelAbi.h"
#include "test/unit/device/DeviceFixture.h"

namespace ferry::test {
namespace {

constexpr clang::Location InSolver{{}, ";solver.c;solve;12;1;;"};
constexpr Suspect Solve{"__omp_offloading_1_2_solve_l12", &InSolver};
constexpr Suspect Smooth{"__omp_offloading_1_2_smooth_l30"};
const std::string SolveInWords = "solver.c:12: the target region in solve, line 12";
const std::string SmoothInWords = "the target region in smooth, line 30";
const std::string Failed = ", failed on device 3: illegal address";

class Blame : public DeviceFixture {
protected:
  /// What the thread's queue says when it meets a fault in the midst of a copy.
  std::string meetFault() {
    Mock.KernelsFault = true;
    orFatal(queue().launch(nullptr, {}));
    return llvm::toString(withContext(queue().wait(), "cannot copy"));
  }

  /// Launches kernels that can leave marks, of which the first Started do.
  void launchMarking(std::initializer_list<Suspect> Kernels, size_t Started) {
    Mock.KernelsFault = true;
    for (size_t Index = 0; const Suspect &Each : Kernels) {
      abi::LaunchBlock Block{};
      orFatal(queue().launch(nullptr, {}, Each, &Block));
      if (Index++ < Started && Block.StartMark)
        *static_cast<uint8_t *>(Block.Outbox) = Block.StartMark;
    }
  }
};

TEST_F(Blame, GoesToTheKernelOfAnotherQueue) {
  const std::unique_ptr<Queue> Other = otherQueue();
  ASSERT_OK(Other->launch(nullptr, {}, Smooth));
  ASSERT_OK(Other->wait());
  ASSERT_OK(Other->launch(nullptr, {}, Solve));
  EXPECT_EQ(meetFault(), SolveInWords + Failed);
  EXPECT_EQ(llvm::toString(Other->wait()), SolveInWords + Failed);
}

TEST_F(Blame, SparesTheKernelsOfAnotherDevice) {
  Device Second(MockPlugin::plugin(), 1, 1, Mock.info(), Options);
  ASSERT_OK(orFatal(Second.queue()).launch(nullptr, {}, Solve));
  EXPECT_EQ(meetFault(), "cannot copy: illegal address");
}

TEST_F(Blame, GoesToTheKernelThatMarkedItsStartLast) {
  launchMarking({Solve, Smooth, Solve, Smooth}, 3);
  EXPECT_EQ(llvm::toString(queue().wait()), SolveInWords + Failed);
}

TEST_F(Blame, ForgetsTheMarksOfWorkThatEndedWell) {
  launchMarking({Smooth, Solve}, 2);
  Mock.KernelsFault = false;
  ASSERT_OK(queue().wait());
  launchMarking({Smooth, Solve}, 1);
  EXPECT_EQ(llvm::toString(queue().wait()), SmoothInWords + Failed);
}

TEST_F(Blame, IsSharedIfAKernelCannotLeaveAMark) {
  launchMarking({Solve, Smooth}, 2);
  ASSERT_OK(queue().launch(nullptr, {}, Solve));
  EXPECT_TRUE(llvm::toString(queue().wait())
                  .starts_with(SolveInWords + ", or " + SmoothInWords + Failed +
                               "; the device does not say which"));
}

TEST_F(Blame, SurvivesMoreKernelsThanATrailHolds) {
  std::vector<std::string> Names(300, "__omp_offloading_1_2_step_l1");
  for (const std::string &Name : Names)
    ASSERT_OK(queue().launch(nullptr, {}, {Name.c_str()}));
  ASSERT_OK(queue().wait());
  launchMarking({Smooth, Solve}, 2);
  EXPECT_EQ(llvm::toString(queue().wait()), SolveInWords + Failed);
}

TEST_F(Blame, NeedsNoMarksForOneKernelOverAndOver) {
  launchMarking({Solve, Solve, Solve}, 3);
  EXPECT_EQ(Mock.counts().Allocations, 0U);
  EXPECT_EQ(llvm::toString(queue().wait()), SolveInWords + Failed);
}

using FailedWait = DeviceFixture;

TEST_F(FailedWait, LeavesNoCopyThatCouldSpoilALaterOne) {
  const Bytes Source = onDevice(64), Target = onDevice(64);
  std::array<unsigned char, 64> Host{};
  writePattern(Source, 99);
  ASSERT_OK(queue().download(Host.data(), Source.data(), Host.size()));
  Mock.FailingWaits = 1;
  llvm::Error Err = queue().wait();
  EXPECT_FALSE(isGrave(Err));
  EXPECT_EQ(llvm::toString(std::move(Err)), "the wait failed");
  checkUpload(Host, Target);
}

TEST_F(FailedWait, IsGraveIfItLastsAndOutranksAnEarlierError) {
  ASSERT_OK(queue().fill(onDevice(1).data(), 0, 1));
  Mock.FailingWaits = 2;
  llvm::Error Err = queue().waitAfter(makeError("the copy was refused"));
  EXPECT_TRUE(isGrave(Err));
  EXPECT_EQ(llvm::toString(std::move(Err)), "the wait failed");
  EXPECT_TRUE(queue().hasPendingWork());
}

} // namespace
} // namespace ferry::test
