/// \file
/// What ferry/plugin.h promises, checked for every plugin on whichever driver the process finds.
#include "test/plugins/Harness.h"

#include "base/Clock.h"

#include <atomic>
#include <cstring>
#include <latch>
#include <numeric>
#include <thread>
#include <unistd.h>

namespace ferry::test {
namespace {

using testing::HasSubstr;

class Conformance : public testing::TestWithParam<const char *> {
protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    Plugin = loadPlugin(GetParam());
    ferry_status Status = Plugin->discover(&Count);
    if (Status == FERRY_NOT_FOUND)
      GTEST_SKIP() << Plugin->lastError();
    ASSERT_OK(Status);
    ASSERT_OK(Plugin->describe(0, &Info));
    std::string Image = bestImage(0);
    if (Image.empty())
      GTEST_SKIP() << "no test image was built for " << Info.Architecture;
    On = std::make_unique<Session>(Plugin, 0, Image);
  }

  std::string bestImage(int32_t Index) const {
    std::string Best;
    int32_t BestRank = INT32_MIN;
    for (const auto &File : std::filesystem::directory_iterator(besideTest("images"))) {
      std::string Image = readFile(File);
      int32_t Rank = 0;
      if (File.path().filename().string().starts_with("kernels.") &&
          Plugin->rateImage(Index, Image.data(), Image.size(), &Rank) == FERRY_OK &&
          Rank > BestRank)
        std::tie(Best, BestRank) = std::pair(Image, Rank);
    }
    return Best;
  }

  ferry_status pollUntilDone() const {
    ferry_status Status = FERRY_PENDING;
    while (Status == FERRY_PENDING)
      Status = Plugin->poll(On->Queue);
    return Status;
  }

  const ferry_plugin *Plugin = nullptr;
  int32_t Count = 0;
  ferry_device_info Info = {.Size = sizeof(Info)};
  std::unique_ptr<Session> On;
};

/// For what shows only when a kernel's code runs.
class Execution : public Conformance {
protected:
  void SetUp() override {
    Conformance::SetUp();
    if (std::string_view(Info.Name).starts_with("Fake GPU"))
      GTEST_SKIP() << "the fake driver does not run kernels";
  }
};

TEST_P(Conformance, TableIsComplete) {
  EXPECT_EQ(Plugin->Size, sizeof(ferry_plugin));
  EXPECT_EQ(Plugin->Version, FERRY_PLUGIN_VERSION);
  EXPECT_STRCASEEQ(Plugin->Name, GetParam());
  constexpr size_t Entries = (sizeof(ferry_plugin) - offsetof(ferry_plugin, lastError)) / 8;
  std::array<void *, Entries> Functions{};
  std::memcpy(&Functions, &Plugin->lastError, sizeof(Functions));
  int Optional = !Plugin->isPinned + !Plugin->sharesHostMemory + !Plugin->canAddress +
                 !Plugin->reachPeer + !Plugin->exposeQueue + !Plugin->describeKernel +
                 !Plugin->setHeapSize + !Plugin->checkDevice + !Plugin->freeMemory + !Plugin->trim +
                 (Plugin->createTimer ? 0 : 4);
  EXPECT_EQ(std::ranges::count(Functions, nullptr), Optional);
}

TEST_P(Conformance, DeviceIsDescribed) {
  EXPECT_STRNE(Info.Name, "");
  EXPECT_STRNE(Info.Architecture, "");
  EXPECT_STRNE(Info.Vendor, "");
  EXPECT_THAT(Info.CompileFlags, testing::StartsWith("-"));
  EXPECT_GT(Info.MemoryBytes, 0U);
  EXPECT_GT(std::min({Info.Multiprocessors, Info.WarpSize, Info.MaxThreadsPerTeam, Info.MaxTeams}),
            0U);
}

TEST_P(Conformance, DescriptionStaysWithinAnOlderStruct) {
  ferry_device_info Older = {.Size = offsetof(ferry_device_info, CoresPerMultiprocessor)};
  ASSERT_OK(Plugin->describe(0, &Older));
  EXPECT_EQ(Older.MaxTeams, Info.MaxTeams);
  EXPECT_STREQ(Older.Vendor, "");
}

TEST_P(Conformance, KernelIsDescribed) {
  if (!Plugin->describeKernel)
    GTEST_SKIP() << "the device has no figures for kernels";
  ferry_kernel_info Kernel = {.Size = sizeof(Kernel)};
  ASSERT_OK(Plugin->describeKernel(On->kernel("store"), &Kernel));
  EXPECT_EQ(Kernel.Size, sizeof(Kernel));
  EXPECT_GT(Kernel.MaxThreadsPerMultiprocessor, 0U);
}

TEST_P(Conformance, TimersTimeEachKindOfWorkOnTheHostsClock) {
  if (!Plugin->createTimer)
    GTEST_SKIP() << "the device has no clock";
  constexpr uint64_t ClockError = 1'000'000;
  int64_t *Block = On->allocate(FERRY_MEMORY_DEVICE, 2);
  std::array<std::function<ferry_status()>, 4> Operations = {
      [&] { return On->launch("store", {word(Block), 1}); },
      [&] { return Plugin->fill(On->Queue, Block, 0, 8); },
      [&] { return Plugin->copy(On->Queue, FERRY_WITHIN_DEVICE, Block + 1, Block, 8); },
      [&] { return Plugin->copy(On->Queue, FERRY_TO_HOST, nullptr, nullptr, 0); }};
  ferry_timer *Timer = nullptr;
  ASSERT_OK(Plugin->createTimer(On->Device, &Timer));
  for (const auto &Operation : Operations) {
    uint64_t Before = monotonicNanoseconds();
    ASSERT_OK(Plugin->timeNext(On->Queue, Timer));
    ASSERT_OK(Operation());
    ASSERT_OK(Plugin->wait(On->Queue));
    std::pair<uint64_t, uint64_t> Times, Again;
    ASSERT_OK(Plugin->readTimer(Timer, &Times.first, &Times.second));
    EXPECT_GE(Times.first + ClockError, Before);
    EXPECT_GE(Times.second, Times.first);
    EXPECT_LE(Times.second, monotonicNanoseconds() + ClockError);

    // Later work is not timed.
    ASSERT_OK(On->run("store", {word(Block), 2}));
    ASSERT_OK(Plugin->readTimer(Timer, &Again.first, &Again.second));
    EXPECT_EQ(Again, Times);
  }
  EXPECT_OK(Plugin->destroyTimer(Timer));
}

TEST_P(Conformance, BrokenImagesAreRefusedWithARemedy) {
  for (const std::string &Image :
       {std::string(), std::string(500, 'x'), On->Image.substr(0, On->Image.size() / 2)}) {
    int32_t Rank = 0;
    EXPECT_EQ(Plugin->rateImage(0, Image.data(), Image.size(), &Rank), FERRY_UNSUPPORTED);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("compile with"));
    ferry_module *Module = nullptr;
    EXPECT_EQ(Plugin->loadImage(On->Device, Image.data(), Image.size(), &Module),
              FERRY_UNSUPPORTED);
  }
}

TEST_P(Conformance, GlobalsHaveTheirSizesAndValues) {
  void *Address = nullptr;
  size_t Size = 0;
  ASSERT_OK(Plugin->findGlobal(On->Module, "Primes", &Address, &Size));
  EXPECT_EQ(Size, 12U);
  EXPECT_EQ(On->read(Address), 0x300000002);
  ASSERT_OK(Plugin->findGlobal(On->Module, "Zeroed", &Address, nullptr));
  EXPECT_EQ(On->read(Address), 0);
}

TEST_P(Conformance, MissingSymbolsAreNamed) {
  void *Address = nullptr;
  EXPECT_EQ(Plugin->findGlobal(On->Module, "environ", &Address, nullptr), FERRY_NOT_FOUND);
  EXPECT_THAT(Plugin->lastError(), HasSubstr("'environ'"));
  ferry_kernel *Kernel = nullptr;
  EXPECT_EQ(Plugin->findKernel(On->Module, "printf", &Kernel), FERRY_NOT_FOUND);
  EXPECT_THAT(Plugin->lastError(), HasSubstr("'printf'"));
}

TEST_P(Conformance, EachLoadHasItsOwnGlobals) {
  for (int Round = 0; Round < 3; ++Round) {
    Session Other(Plugin, 0, On->Image);
    void *Address = nullptr;
    ASSERT_OK(Plugin->findGlobal(Other.Module, "Zeroed", &Address, nullptr));
    EXPECT_EQ(Other.read(Address), 0);
    ASSERT_OK(Plugin->fill(Other.Queue, Address, 1, 1));
    EXPECT_EQ(Other.read(Address), 1);
    ASSERT_OK(Plugin->findGlobal(On->Module, "Zeroed", &Address, nullptr));
    EXPECT_EQ(On->read(Address), 0);
  }
}

TEST_P(Conformance, KernelLimitsArePositive) {
  uint32_t Threads = 0;
  uint32_t Teams = 0;
  ASSERT_OK(Plugin->maxThreads(On->kernel("store"), &Threads));
  ASSERT_GT(Threads, 0U);
  ASSERT_OK(Plugin->residentTeams(On->kernel("store"), Threads, 0, &Teams));
  EXPECT_GT(Teams, 0U);
}

TEST_P(Conformance, MemoryIsAligned) {
  for (auto Kind : {FERRY_MEMORY_DEVICE, FERRY_MEMORY_PINNED, FERRY_MEMORY_MANAGED})
    for (size_t Words : {0, 1, 1, 33})
      EXPECT_EQ(word(On->allocate(Kind, Words)) % 256, 0U);
}

TEST_P(Conformance, ImpossibleAllocationLeavesTheDeviceUsable) {
  void *Address = nullptr;
  for (size_t Size : {size_t{1} << 46, SIZE_MAX}) {
    EXPECT_EQ(Plugin->allocate(On->Device, FERRY_MEMORY_DEVICE, Size, &Address),
              FERRY_OUT_OF_MEMORY);
    EXPECT_THAT(Plugin->lastError(), HasSubstr(std::to_string(Size)));
  }
  EXPECT_OK(On->run("store", {word(On->allocate(FERRY_MEMORY_DEVICE)), 1}));
}

TEST_P(Conformance, CopiesAndFillsRunInOrder) {
  std::vector<int64_t> In(1000);
  std::vector<int64_t> Out(In.size());
  std::iota(In.begin(), In.end(), 1);
  size_t Bytes = In.size() * sizeof(int64_t);
  int64_t *First = On->allocate(FERRY_MEMORY_DEVICE, In.size());
  int64_t *Second = On->allocate(FERRY_MEMORY_DEVICE, In.size());
  ASSERT_OK(Plugin->copy(On->Queue, FERRY_TO_DEVICE, First, In.data(), Bytes));
  ASSERT_OK(Plugin->fill(On->Queue, First + 7, 0xff, sizeof(int64_t)));
  ASSERT_OK(Plugin->copy(On->Queue, FERRY_WITHIN_DEVICE, Second, First, Bytes));
  ASSERT_OK(Plugin->copy(On->Queue, FERRY_TO_HOST, nullptr, nullptr, 0));
  ASSERT_OK(Plugin->copy(On->Queue, FERRY_TO_HOST, Out.data(), Second, Bytes));
  ASSERT_OK(pollUntilDone());
  In[7] = -1;
  EXPECT_EQ(Out, In);
}

TEST_P(Conformance, PinnedPagesCanBeCopied) {
  alignas(4096) static std::array<int64_t, 512> Page = {77};
  ferry_status Status = Plugin->pin(On->Device, Page.data(), sizeof(Page));
  if (Status == FERRY_UNSUPPORTED)
    GTEST_SKIP() << Plugin->lastError();
  ASSERT_OK(Status);
  int64_t *Block = On->allocate(FERRY_MEMORY_DEVICE);
  ASSERT_OK(Plugin->copy(On->Queue, FERRY_TO_DEVICE, Block, Page.data(), sizeof(int64_t)));
  EXPECT_EQ(On->read(Block), 77);
  EXPECT_TRUE(Plugin->isPinned(On->Device, &Page[1], sizeof(Page) - 8));
  EXPECT_FALSE(Plugin->isPinned(On->Device, &Page[1], sizeof(Page)));
  EXPECT_FALSE(Plugin->isPinned(On->Device, Block, 8));
  EXPECT_TRUE(Plugin->isPinned(On->Device, On->allocate(FERRY_MEMORY_PINNED), 8));
  EXPECT_OK(Plugin->unpin(On->Device, Page.data()));
  EXPECT_FALSE(Plugin->isPinned(On->Device, Page.data(), 8));
}

TEST_P(Conformance, EachDeviceHasOneNameOfItsOwn) {
  auto NameOf = [&](int32_t Index) {
    std::array<char, 128> Name{};
    EXPECT_OK(Plugin->identify(Index, Name.data(), Name.size()));
    return std::string(Name.data());
  };
  EXPECT_NE(NameOf(0), "");
  EXPECT_EQ(NameOf(0), NameOf(0));
  EXPECT_TRUE(Count == 1 || NameOf(0) != NameOf(1));
}

TEST_P(Conformance, OnlyTheDriversBlocksAreKnownToBeInReach) {
  if (!Plugin->canAddress)
    GTEST_SKIP() << "the plugin does not keep track of its blocks";
  for (ferry_memory_kind Kind : {FERRY_MEMORY_DEVICE, FERRY_MEMORY_PINNED, FERRY_MEMORY_MANAGED}) {
    int64_t *Block = On->allocate(Kind, 4);
    EXPECT_TRUE(Plugin->canAddress(On->Device, Block + 1, 3 * sizeof(int64_t))) << Kind;
    EXPECT_FALSE(Plugin->canAddress(On->Device, Block, size_t{1} << 40)) << Kind;
  }
  EXPECT_FALSE(Plugin->canAddress(On->Device, &Count, sizeof Count));
}

TEST_P(Conformance, EventsOrderQueuesAndTheHost) {
  Session Other(Plugin, 0, On->Image);
  int64_t *Block = On->allocate(FERRY_MEMORY_DEVICE);
  int64_t *Seen = On->allocate(FERRY_MEMORY_PINNED);
  ferry_event *Event = nullptr;
  ASSERT_OK(Plugin->createEvent(On->Device, &Event));
  EXPECT_OK(Plugin->waitEvent(Event));

  EXPECT_OK(On->launch("store", {word(Block), 5}));
  EXPECT_OK(Plugin->fill(On->Queue, Block, 0xff, sizeof(int64_t)));
  EXPECT_OK(Plugin->recordEvent(On->Queue, Event));
  EXPECT_OK(Plugin->queueAfter(Other.Queue, Event));
  EXPECT_EQ(Other.read(Block), -1);

  *Seen = 0;
  EXPECT_OK(Plugin->copy(On->Queue, FERRY_TO_HOST, Seen, Block, sizeof(int64_t)));
  EXPECT_OK(Plugin->recordEvent(On->Queue, Event));
  EXPECT_OK(Plugin->waitEvent(Event));
  EXPECT_EQ(*Seen, -1);
  EXPECT_OK(Plugin->destroyEvent(Event));
}

TEST_P(Conformance, NewThreadsNeedNoSetUp) {
  constexpr int Threads = 8;
  std::latch Start(Threads);
  std::vector<std::jthread> Team;
  Team.reserve(Threads);
  for (int Id = 0; Id < Threads; ++Id)
    Team.emplace_back([&, Id] {
      Start.arrive_and_wait();
      Session Own(Plugin, 0, On->Image);
      int64_t *Block = Own.allocate(FERRY_MEMORY_DEVICE, 2);
      for (int64_t Value = Id; Value < 400; Value += Threads) {
        ASSERT_OK(Own.launch("store", {word(Block + 1), 0}));
        ASSERT_OK(Plugin->copy(Own.Queue, FERRY_TO_DEVICE, Block, &Value, sizeof(Value)));
        ASSERT_EQ(Own.read(Block), Value);
      }
    });
}

TEST_P(Conformance, OneThreadAlternatesBetweenDevices) {
  if (Count < 2 || bestImage(1).empty())
    GTEST_SKIP() << "there is no second device with a test image";
  Session Second(Plugin, 1, bestImage(1));
  int64_t *Here = On->allocate(FERRY_MEMORY_DEVICE);
  int64_t *There = Second.allocate(FERRY_MEMORY_DEVICE);
  ASSERT_OK(Plugin->fill(On->Queue, Here, 0, sizeof(int64_t)));
  ASSERT_OK(Plugin->fill(Second.Queue, There, 0xff, sizeof(int64_t)));
  EXPECT_EQ(On->read(Here), 0);
  EXPECT_EQ(Second.read(There), -1);
}

TEST_P(Conformance, ImpossibleStackNamesTheSetting) {
  EXPECT_OK(Plugin->setStackSize(On->Device, 4096));
  EXPECT_EQ(Plugin->setStackSize(On->Device, size_t{1} << 50), FERRY_OUT_OF_MEMORY);
  EXPECT_THAT(Plugin->lastError(), HasSubstr("LIBOMPTARGET_STACK_SIZE"));
}

TEST_P(Execution, ArgumentsArriveInOrderInEveryKindOfMemory) {
  for (auto Kind : {FERRY_MEMORY_DEVICE, FERRY_MEMORY_PINNED, FERRY_MEMORY_MANAGED}) {
    int64_t *Out = On->allocate(Kind);
    ASSERT_OK(On->run("digits", {word(Out), 1, 2, 3, 4, 5, 6, 7}));
    EXPECT_EQ(Kind == FERRY_MEMORY_DEVICE ? On->read(Out) : *Out, 1234567);
  }
}

TEST_P(Execution, KernelSeesWrittenGlobals) {
  void *Zeroed = nullptr;
  ASSERT_OK(Plugin->findGlobal(On->Module, "Zeroed", &Zeroed, nullptr));
  int64_t *Out = On->allocate(FERRY_MEMORY_DEVICE);
  ASSERT_OK(Plugin->fill(On->Queue, Zeroed, 100, 1));
  ASSERT_OK(On->launch("sumPrimes", {word(Out)}));
  EXPECT_EQ(On->read(Out), 110);
}

TEST_P(Execution, NothingButWaitBlocks) {
  Session Other(Plugin, 0, On->Image);
  int64_t *Flag = On->allocate(FERRY_MEMORY_PINNED);
  int64_t *Out = On->allocate(FERRY_MEMORY_DEVICE);
  ferry_event *Event = nullptr;
  ASSERT_OK(Plugin->createEvent(On->Device, &Event));
  *Flag = 0;
  EXPECT_OK(On->launch("awaitFlag", {word(Flag), word(Out)}));
  EXPECT_OK(Plugin->recordEvent(On->Queue, Event));
  EXPECT_OK(Plugin->queueAfter(Other.Queue, Event));
  EXPECT_EQ(Plugin->poll(On->Queue), FERRY_PENDING);
  EXPECT_EQ(Plugin->poll(Other.Queue), FERRY_PENDING);
  std::atomic_ref<int64_t>(*Flag).store(9);
  EXPECT_EQ(Other.read(Out), 9);
  EXPECT_OK(Plugin->destroyEvent(Event));
}

TEST_P(Execution, TimerIsPendingWhileItsKernelRuns) {
  if (!Plugin->createTimer)
    GTEST_SKIP() << "the device has no clock";
  int64_t *Flag = On->allocate(FERRY_MEMORY_PINNED);
  int64_t *Out = On->allocate(FERRY_MEMORY_DEVICE);
  ferry_timer *Timer = nullptr;
  uint64_t Begin = 0, End = 0;
  *Flag = 0;
  ASSERT_OK(Plugin->createTimer(On->Device, &Timer));
  ASSERT_OK(Plugin->timeNext(On->Queue, Timer));
  EXPECT_OK(On->launch("awaitFlag", {word(Flag), word(Out)}));
  EXPECT_EQ(Plugin->readTimer(Timer, &Begin, &End), FERRY_PENDING);
  std::atomic_ref<int64_t>(*Flag).store(1);
  EXPECT_OK(Plugin->wait(On->Queue));
  EXPECT_OK(Plugin->readTimer(Timer, &Begin, &End));
  EXPECT_GT(End, Begin);
  EXPECT_OK(Plugin->destroyTimer(Timer));
}

TEST_P(Execution, PrintfIsOutAfterWaitOrPoll) {
  testing::internal::CaptureStdout();
  std::string Expected;
  for (uint64_t Round = 0; Round < 8; ++Round) {
    std::printf("before\n");
    EXPECT_OK(On->launch("greet", {Round}));
    EXPECT_OK(Round % 2 ? pollUntilDone() : Plugin->wait(On->Queue));
    // Past the C library's buffer, so that unflushed output would come too late.
    EXPECT_EQ(write(STDOUT_FILENO, "after\n", 6), 6);
    Expected += "before\nhello " + std::to_string(Round) + "\nafter\n";
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), Expected);
}

TEST_P(Execution, PrintfOfATimedKernelIsOutAfterWait) {
  if (!Plugin->createTimer)
    GTEST_SKIP() << "the device has no clock";
  ferry_timer *Timer = nullptr;
  ASSERT_OK(Plugin->createTimer(On->Device, &Timer));
  for (uint64_t Round = 0, Begin = 0, End = 0; Round < 8; ++Round) {
    testing::internal::CaptureStdout();
    EXPECT_OK(Plugin->timeNext(On->Queue, Timer));
    EXPECT_OK(On->run("greet", {Round}));
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello " + std::to_string(Round) + "\n");
    EXPECT_OK(Plugin->readTimer(Timer, &Begin, &End));
  }
  EXPECT_OK(Plugin->destroyTimer(Timer));
}

TEST_P(Execution, FaultIsReportedAndReleasesStillSucceed) {
  auto Crash = [&] {
    ferry_status Status = On->run("store", {8, 1});
    std::fputs(Plugin->lastError(), stderr);
    On.reset();
    std::exit(Status == FERRY_KERNEL_FAULT && !HasFailure() ? 7 : 0);
  };
  EXPECT_EXIT(Crash(), testing::ExitedWithCode(7), "illegal address");
}

const auto Plugins = testing::Values(FERRY_PLUGINS);
const auto PluginName = [](const auto &Case) { return std::string(Case.param); };
INSTANTIATE_TEST_SUITE_P(, Conformance, Plugins, PluginName);
INSTANTIATE_TEST_SUITE_P(, Execution, Plugins, PluginName);

} // namespace
} // namespace ferry::test
