/// \file
/// What the stream of events says of times and contents. test/offload/trace has the views.
#include "libomptarget/trace/Stream.h"
#include "test/unit/host/HostFixture.h"

#include <thread>

namespace ferry::test {
namespace {

using trace::Event;
using trace::Kind;

std::vector<Event> Recorded;

struct Collector final : trace::Sink {
  trace::Needs needs() const override {
    return {.Records = true, .DeviceTimes = true, .Hashes = true};
  }
  void record(const Event &Done) override { Recorded.push_back(Done); }
};

class Trace : public HostFixture {
protected:
  static void SetUpTestSuite() {
    if (!trace::isOn())
      trace::addSink(std::make_unique<Collector>());
  }
  Trace() { Recorded.clear(); }

  static std::vector<Event> recorded(Kind What) {
    trace::flush();
    std::vector<Event> Found;
    std::ranges::copy_if(Recorded, std::back_inserter(Found),
                         [&](const Event &Each) { return Each.What == What; });
    return Found;
  }
  const void *idleKernel() {
    return kernel([](const KernelCall &) {});
  }
};

TEST_F(Trace, PackedItemsShareTheirCopyBySize) {
  char Small[1000] = {}, Large[3000] = {};
  Maps{whole(Small, MapTo), whole(Large, MapTo)}.enter();
  const std::vector<Event> Uploads = recorded(Kind::Upload);
  EXPECT_EQ(Gpu.Uploads, 1);
  ASSERT_EQ(Uploads.size(), 2U);
  EXPECT_EQ(Uploads[0].OnDevice.length(), MockGpu::TimerNanoseconds / 4);
  EXPECT_EQ(Uploads[1].OnDevice.length(), MockGpu::TimerNanoseconds * 3 / 4);
  EXPECT_EQ(Uploads[0].OnHost.End, Uploads[1].OnHost.Begin);
}

TEST_F(Trace, AnItemInManyCopiesHasAllTheirTime) {
  std::vector<char> Data(5 << 20);
  Maps{section(Data.data(), 0, Data.size(), MapTo)}.enter();
  const std::vector<Event> Uploads = recorded(Kind::Upload);
  EXPECT_GT(Gpu.Uploads, 1);
  ASSERT_EQ(Uploads.size(), 1U);
  EXPECT_EQ(Uploads[0].OnDevice.length(), Gpu.Uploads * MockGpu::TimerNanoseconds);
}

TEST_F(Trace, ItemsInAParcelAreHashedAsTheyMove) {
  const void *Doubles = kernel([](const KernelCall &Call) { *Call.pointer<int>(0) *= 2; });
  int Value = 1;
  Maps Items{whole(Value, MapToFrom | MapParameter)};
  Items.launch(Doubles);
  Items.launch(Doubles);
  const std::vector<Event> Up = recorded(Kind::Upload), Down = recorded(Kind::Download);
  ASSERT_EQ(std::pair(Up.size(), Down.size()), std::pair(size_t{2}, size_t{2}));
  EXPECT_TRUE(Up[0].IsCarried && Down[0].IsCarried && Up[0].HasHash && Down[0].HasHash);
  EXPECT_NE(Up[0].Hash, Down[0].Hash);
  EXPECT_EQ(Up[1].Hash, Down[0].Hash);
}

TEST_F(Trace, ATimerIsReadDuringTheNextLaunchAndReused) {
  const void *Region = idleKernel();
  for (int Round = 0; Round < 1000; ++Round)
    Maps{}.launch(Region);
  EXPECT_EQ(Gpu.Timers, 2);
  EXPECT_EQ(std::ranges::count(Recorded, Kind::Launch, &Event::What), 999);
  EXPECT_EQ(recorded(Kind::Launch).size(), 1000U);
}

/// The parameter says whether the host waits for the kernel's signal.
class SelfTiming : public Trace, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Awaited, SelfTiming, testing::Bool());

TEST_P(SelfTiming, TakesOverOnceAKernelHasAnswered) {
  abi::KernelTraits Traits = LoopTraits;
  Traits.Flags |= abi::TimesItself | (GetParam() ? abi::SignalsCompletion : 0U);
  const void *Region = kernel(
      [](const KernelCall &Call) {
        auto &Signal = *reinterpret_cast<abi::TimedSignal *>(Call.Block.Signal);
        EXPECT_NE(Call.Block.Counters, nullptr);
        if (Call.Block.Timed == abi::Timing::ByCount)
          Signal = {.Begin = 5000, .End = 5077};
        Signal.Ticket = Call.Block.Ticket;
      },
      Traits);
  for (int Round = 0; Round < 6; ++Round)
    Maps{}.launch(Region);
  const std::vector<Event> Launches = recorded(Kind::Launch);
  ASSERT_EQ(Launches.size(), 6U);
  EXPECT_EQ(Launches[0].OnDevice.length(), MockGpu::TimerNanoseconds);
  for (const Event &Each : std::span(Launches).subspan(1)) {
    EXPECT_EQ(Each.OnDevice.length(), 77U);
    EXPECT_GE(Each.OnDevice.Begin, Each.OnHost.Begin);
    EXPECT_LE(Each.OnDevice.End, trace::now());
  }
}

/// The parameter says whether the kernel has even teams.
class WideGrid : public Trace, public testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Even, WideGrid, testing::Bool());

TEST_P(WideGrid, IsTimedByItsLastTeamOnlyIfNoOtherCanOutlastIt) {
  abi::KernelTraits Traits = LoopTraits;
  Traits.Flags |= abi::TimesItself | (GetParam() ? abi::HasEvenTeams : 0U);
  const void *Region = kernel(
      [](const KernelCall &Call) {
        EXPECT_NE(Call.Block.Timed, abi::Timing::ByCount);
        if (Call.Block.Timed == abi::Timing::ByLastTeam)
          *reinterpret_cast<abi::TimedSignal *>(Call.Block.Signal) = {Call.Block.Ticket, 500, 577};
      },
      Traits);
  for (int Round = 0; Round < 2; ++Round)
    Maps{}.launch(Region, abi::MaxParcelTeams + 1);
  EXPECT_EQ(recorded(Kind::Launch).at(1).OnDevice.length(),
            GetParam() ? 77 : MockGpu::TimerNanoseconds);
}

TEST_F(Trace, ANewThreadTakesTheNumberOfOneThatHasEnded) {
  const void *Region = idleKernel();
  Maps{}.launch(Region);
  trace::flush();
  for (int Round = 0; Round < 3; ++Round)
    std::thread([&] { Maps{}.launch(Region); }).join();
  std::vector<uint32_t> Threads;
  for (const Event &Each : recorded(Kind::Launch))
    Threads.push_back(Each.Thread);
  EXPECT_EQ(Threads, (std::vector<uint32_t>{0, 1, 1, 1}));
}

TEST_F(Trace, ARegionWithoutLineTablesIsPlacedByItsKernel) {
  Maps{}.launch(idleKernel());
  const trace::Site &Where = *recorded(Kind::Region).at(0).Where;
  EXPECT_EQ(Where.Function + ":" + std::to_string(Where.Line), "main:1");
}

TEST_F(Trace, ADeviceThatCannotStartIsTheReasonForAFallback) {
  Gpu.FailsToStart = true;
  EXPECT_FALSE(Maps{}.launch(idleKernel()));
  EXPECT_TRUE(recorded(Kind::HostFallback).at(0).Name->Text.starts_with("cannot start device 0"));
}

TEST_F(Trace, AThreadThatIsOvertakenByTheEndStillFindsItsDevice) {
  GTEST_FLAG_SET(death_test_style, "threadsafe"); // A forked child has no sinks.
  Maps{}.launch(idleKernel());
  Device &Target = runtime().knownDevices().front()->hardware();
  EXPECT_EXIT((trace::finish(trace::Ending::Exit), _exit(!trace::isOn() && Target.facts())),
              testing::ExitedWithCode(1), "");
}

} // namespace
} // namespace ferry::test
