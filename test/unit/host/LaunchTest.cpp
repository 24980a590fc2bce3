#include "test/unit/host/HostFixture.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace ferry::test {
namespace {

class Launch : public HostFixture {
protected:
  /// A kernel that only keeps its call in Last.
  const void *recorder(const abi::KernelTraits &Traits = LoopTraits) {
    return kernel([this](const KernelCall &Call) { Last = Call; }, Traits);
  }
  std::pair<uint32_t, uint32_t> grid() const { return {Last.Teams, Last.Threads}; }

  KernelCall Last{};
};

TEST_F(Launch, SmallItemsTravelWithTheKernel) {
  auto Sum = kernel([&](const KernelCall &Call) {
    Last = Call;
    *Call.pointer<int>(0) = *Call.pointer<int>(1) += *Call.pointer<int>(2);
  });
  for (size_t Count : {1, 200}) {
    alignas(16) int Ints[400] = {0, 0, 1, 0, 2};
    resetCounts();
    Maps{whole(Ints[0], MapFrom | MapParameter), whole(Ints[2], MapToFrom | MapParameter),
         section(Ints + 4, 0, Count, MapTo | MapParameter)}
        .launch(Sum);
    EXPECT_EQ(Ints[0], 3);
    EXPECT_EQ(Ints[2], 3);
    EXPECT_EQ(Gpu.Uploads + Gpu.Downloads, 0);
    EXPECT_EQ(Gpu.Waits, 1);
    EXPECT_EQ(Last.Block.Inbox != nullptr, Count > 1);
    EXPECT_LE(Count * sizeof(int), Last.Block.OutOffset + abi::ParcelAlignment);
  }
}

TEST_F(Launch, AParcelNeedsAWillingKernelASmallGridAndFewBytes) {
  abi::KernelTraits Unwilling = LoopTraits;
  Unwilling.Flags = 0;
  char Few[8] = {}, Many[abi::MaxParcelBytes + 1] = {};
  auto Carries = [&](const void *Region, const Clause &Item, int32_t Teams) {
    Maps{Item}.launch(Region, Teams);
    return Last.Block.InBytes > 0;
  };
  EXPECT_TRUE(Carries(recorder(), whole(Few, MapTo), abi::MaxParcelTeams));
  EXPECT_FALSE(Carries(recorder(), whole(Few, MapTo), abi::MaxParcelTeams + 1));
  EXPECT_FALSE(Carries(recorder(), whole(Many, MapTo), 1));
  EXPECT_FALSE(Carries(recorder(Unwilling), whole(Few, MapTo), 1));
  EXPECT_EQ(Last.Block.Counters, nullptr);
}

TEST_F(Launch, ManySmallItemsTakeOneCopyEachWay) {
  Matrix Data(1000, 32);
  Maps{Data.clause(MapToFrom)}.launch(recorder());
  EXPECT_EQ(Gpu.Uploads, 1);
  EXPECT_EQ(Gpu.Downloads, 1);
}

TEST_F(Launch, PresentDataAndParcelsCostNoHeapAllocation) {
  int Array[64] = {}, Scalar = 0;
  Maps{whole(Array, MapTo)}.enter();
  const void *Region = recorder();
  for (Maps Items : {Maps{whole(Array, MapToFrom | MapParameter)},
                     Maps{whole(Array, MapParameter), whole(Scalar, MapToFrom | MapParameter)}}) {
    Items.launch(Region);
    size_t Before = heapAllocations();
    for (int Round = 0; Round < 100; ++Round)
      Items.launch(Region);
    EXPECT_EQ(heapAllocations(), Before);
  }
}

TEST_F(Launch, ABorrowedEntryIsNotWritten) {
  int Value = 0;
  Maps Item{whole(Value, MapTo)};
  Item.enter();
  const Mapping *Entry = device().data().table().find(reinterpret_cast<uintptr_t>(&Value), 1);
  EXPECT_TRUE(Item.launch(kernel([&](const KernelCall &) {
    EXPECT_EQ(Entry->References, 1U);
    EXPECT_EQ(Entry->Holds, 0U);
  })));
}

TEST_F(Launch, ClausesBeatSettingsAndARegionWithoutTeamsHasOne) {
  Options.NumTeams = 7;
  Options.TeamsThreadLimit = 64;
  const void *Region = recorder();
  Maps None(std::vector<Clause>{});
  None.launch(Region, 3, 96);
  EXPECT_EQ(grid(), std::pair(3U, 96U));
  None.launch(Region, 0, 0, 100000);
  EXPECT_EQ(grid(), std::pair(7U, 64U));
  None.launch(Region, -1, 0);
  EXPECT_EQ(Last.Teams, 1U);
}

TEST_F(Launch, AReductionGetsZeroedCountersAndASlotForEachTeam) {
  abi::KernelTraits Reducing = LoopTraits;
  Reducing.Flags |= abi::PrefersResidentGrid;
  Reducing.SlotBytes = 512;
  Maps(std::vector<Clause>{}).launch(recorder(Reducing), 0, 0, 1 << 30);
  EXPECT_EQ(Last.Teams * Last.Threads, 4U * 2048);
  EXPECT_TRUE(Gpu.owns(FERRY_MEMORY_DEVICE, Last.Block.Slots, Last.Teams * 512));
  auto *Counters = static_cast<char *>(Last.Block.Counters);
  EXPECT_EQ(std::count(Counters, Counters + abi::CounterBytes, 0), abi::CounterBytes);
}

TEST_F(Launch, ExactSumsGetZeroedTotalsAfterTheCounters) {
  abi::KernelTraits Summing = LoopTraits;
  for (const uint32_t Bytes : {48U, 1U << 20, 96U}) {
    Summing.TotalBytes = Bytes;
    Maps(std::vector<Clause>{}).launch(recorder(Summing), 0, 0, 1 << 30);
    auto *Counters = static_cast<char *>(Last.Block.Counters);
    const size_t Size = abi::CounterBytes + Bytes;
    ASSERT_TRUE(Gpu.owns(FERRY_MEMORY_DEVICE, Counters, Size));
    EXPECT_EQ(std::count(Counters, Counters + Size, 0), Size);
  }
}

TEST_F(Launch, TalliesOnlySmallDataThatNoOtherParameterLeadsTo) {
  abi::KernelTraits Counting = LoopTraits;
  Counting.Flags |= abi::HasEvenTeams;
  Counting.Tallied = 2;
  Counting.Reached = 6;
  Counting.TallyBytes = 64;
  std::array<char, 200> Data{};
  const auto Tallies = [&](size_t Bytes, size_t OtherAt) {
    Maps({{Data.data(), Data.data(), Bytes, MapTo | MapParameter},
          {&Data[OtherAt], &Data[OtherAt], 8, MapTo | MapParameter}})
        .launch(recorder(Counting), 0, 0, 1 << 24);
    EXPECT_EQ(Last.Teams * Last.Threads, Last.Block.Tallies ? 4U * 2048 : 1U << 24);
    return Last.Block.Tallies;
  };
  EXPECT_TRUE(Tallies(64, 100));
  EXPECT_FALSE(Tallies(65, 100));
  EXPECT_FALSE(Tallies(64, 56));
}

TEST_F(Launch, ManyArgumentsArriveInOrder) {
  std::vector<char> Marks(100);
  std::vector<Clause> Literals;
  Literals.reserve(Marks.size());
  for (char &Mark : Marks)
    Literals.push_back(whole(Mark, MapLiteral | MapParameter));
  Maps(Literals).launch(recorder());
  ASSERT_EQ(Last.Arguments.size(), Marks.size());
  for (size_t Index = 0; Index < Marks.size(); ++Index)
    EXPECT_EQ(Last.Arguments[Index], &Marks[Index]);
}

TEST_F(Launch, AKernelWithoutTraitsOrWithAFaultStopsTheProgram) {
  Maps None(std::vector<Clause>{});
  EXPECT_STOPS(None.launch(kernel({}, std::nullopt)), ".*not built for Ferry.*ferry env");
  Gpu.KernelsFault = true;
  EXPECT_STOPS(None.launch(recorder()), "the target region in main, line 1.*illegal address");
}

using Loading = HostFixture;

TEST_F(Loading, NothingStartsBeforeItIsUsed) {
  Gpu.DeviceCount = 3;
  const void *Region = kernel([](const KernelCall &) {});
  kernel({});
  EXPECT_EQ(Gpu.Discoveries, 0);
  EXPECT_EQ(__tgt_get_num_devices(), 3);
  EXPECT_EQ(Gpu.Starts, 0);
  Maps(std::vector<Clause>{}).launch(Region);
  EXPECT_EQ(Gpu.Starts, 1);
  EXPECT_EQ(Gpu.Modules, 2) << "a device loads all machine code as it starts";
}

TEST_F(Loading, VariablesComeAndGoWithTheirLibrary) {
  int Global = 7;
  EXPECT_FALSE(isPresent(&Global));
  FakeLibrary Late;
  Late.addVariable("global", &Global, sizeof Global);
  Late.open();
  Global = 8;
  Maps{whole(Global, MapFrom | MapDelete)}.exit();
  EXPECT_EQ(Global, 8);
  EXPECT_EQ(onDevice(Global), 7);
  Late.close();
  EXPECT_FALSE(isPresent(&Global));
  EXPECT_EQ(Gpu.Modules, 0);
}

TEST_F(Loading, ImagesGetTheirEnvironmentAndShareAHeapThatFits) {
  Gpu.DeviceCount = 2;
  Gpu.LargestAllocation = 40 << 20;
  Options.HeapBytes = 127 << 20;
  Options.NumTeams = 5;
  int Globals[2] = {};
  std::vector<abi::HeapRange> Heaps;
  for (int &Global : Globals) {
    FakeLibrary &Code = Libraries.emplace_back();
    Code.addVariable("global", &Global, sizeof Global);
    Code.addSymbol(abi::HeapName, std::string(sizeof(abi::HeapRange), 0));
    Code.addSymbol(abi::DeviceEnvironmentName, std::string(sizeof(abi::DeviceEnvironment), 0));
    Code.open();
    ASSERT_TRUE(omp_target_is_present(&Global, 1));
    Heaps.push_back(Gpu.global<abi::HeapRange>(abi::HeapName));
  }
  auto &Environment = Gpu.global<abi::DeviceEnvironment>(abi::DeviceEnvironmentName);
  EXPECT_EQ(Environment.DeviceNumber, 1);
  EXPECT_EQ(Environment.DeviceCount, 2);
  EXPECT_EQ(Environment.MaxTeams, 5);
  EXPECT_EQ(Heaps[0].Begin, Heaps[1].Begin);
  EXPECT_EQ(Heaps[0].Bytes, 32U << 20);
  EXPECT_EQ(static_cast<char *>(Heaps[0].Begin)[abi::HeapHeaderBytes - 1], 0);
}

TEST_F(Loading, ConstructorsRunByPriorityAndDestructorsOnClosing) {
  int Global = 0;
  std::vector<std::string> Called;
  FakeLibrary Code;
  Code.addVariable("global", &Global, sizeof Global);
  for (std::string Kind : {"init", "fini"}) {
    std::string Prefix = "__" + Kind + "_array_";
    Code.addSymbol(Prefix + "object_a_1f_65535", Kind + "last");
    Code.addSymbol(Prefix + "object_b_1f_101", Kind + "soon");
    Code.addSymbol(Prefix + "start", std::string(8, 0));
    Code.addSymbol(Prefix + "end", std::string(8, 0));
    Gpu.Kernels["nvptx$device$" + Kind] = [&, Prefix](const KernelCall &) {
      Called.emplace_back(Gpu.global<char *>(Prefix + "start"), Gpu.global<char *>(Prefix + "end"));
    };
  }
  Code.open();
  ASSERT_TRUE(isPresent(&Global));
  EXPECT_EQ(Called, std::vector<std::string>{"initsooninitlast"});
  // A forked child leaves its parent's device alone.
  EXPECT_EXIT((Code.close(), _exit(Called.size())), testing::ExitedWithCode(1), "");
  Code.close();
  EXPECT_EQ(Called.back(), "finisoonfinilast");
}

using Fallback = HostFixture;

TEST_F(Fallback, AnUnusableGpuIsExplainedOnce) {
  Gpu.RejectsImages = true;
  const void *Region = kernel({});
  Maps None(std::vector<Clause>{});
  Options.CpuDevices = 0;
  Policy = OffloadPolicy::Mandatory;
  EXPECT_STOPS(None.launch(Region), "offload is mandatory.*Mock .sm_90.*built for sm_70");
  Policy = OffloadPolicy::Default;
  testing::internal::CaptureStderr();
  EXPECT_FALSE(None.launch(Region));
  EXPECT_FALSE(None.launch(Region));
  std::string Said = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::ranges::count(Said, '\n'), 1) << Said;
  EXPECT_NE(Said.find("built for sm_70"), std::string::npos) << Said;
}

TEST_F(Fallback, DisabledOffloadNeverOpensTheDriver) {
  Policy = OffloadPolicy::Disabled;
  EXPECT_FALSE(Maps(std::vector<Clause>{}).launch(kernel({})));
  EXPECT_EQ(Gpu.Discoveries, 0);
}

TEST_F(Fallback, ADeviceThatCannotStartLeavesAllWorkToTheHost) {
  Gpu.FailsToStart = true;
  int Value = 0;
  Maps Item{whole(Value, MapTo)};
  Item.enter();
  Gpu.FailsToStart = false;
  EXPECT_FALSE(Item.launch(kernel({})));
}

TEST_F(Fallback, ARegionWithoutCodeFallsBackOnlyIfItsDataHasNotMoved) {
  int Value = 0, UnknownRegion = 0;
  Maps Item{whole(Value, MapToFrom)};
  EXPECT_FALSE(Item.launch(&UnknownRegion));
  Item.enter();
  EXPECT_STOPS(Item.launch(&UnknownRegion), ".*its data is on the device");
}

TEST_F(Fallback, UnifiedSharedMemoryIsRefused) {
  Policy = OffloadPolicy::Mandatory;
  Libraries.emplace_back().require(clang::UnifiedSharedMemory);
  Libraries.back().open();
  EXPECT_STOPS(Maps(std::vector<Clause>{}).enter(), ".*requires unified_shared_memory");
}

using Routines = HostFixture;

TEST_F(Routines, ARectangleTravelsThroughTwoDevices) {
  Gpu.DeviceCount = 2;
  int Source[3][4], Result[2][2] = {};
  std::iota(&Source[0][0], &Source[0][0] + 12, 0);
  void *First = omp_target_alloc(sizeof Source, 0), *Second = omp_target_alloc(sizeof Source, 1);
  EXPECT_EQ(omp_target_memcpy(First, Source, sizeof Source, 0, 0, 0, 2), 0);
  EXPECT_EQ(omp_target_memcpy(Second, First, sizeof Source, 0, 0, 1, 0), 0);
  size_t Volume[] = {2, 2}, Origin[] = {0, 0}, Offsets[] = {1, 2}, Shape[] = {3, 4};
  EXPECT_EQ(omp_target_memcpy_rect(Result, Second, sizeof(int), 2, Volume, Origin, Offsets, Volume,
                                   Shape, 2, 1),
            0);
  EXPECT_EQ(std::vector(&Result[0][0], &Result[0][0] + 4), (std::vector{6, 7, 10, 11}));
  omp_target_free(First, 0);
  omp_target_free(Second, 1);
  EXPECT_EQ(omp_target_alloc(size_t{1} << 40, 0), nullptr);
}

TEST_F(Routines, AnAssociationOutlastsConstructs) {
  int Value = 3;
  auto *Memory = static_cast<int *>(omp_target_alloc(16, 0));
  EXPECT_EQ(omp_target_associate_ptr(&Value, Memory, 4, 8, 0), 0);
  EXPECT_EQ(omp_target_associate_ptr(&Value, Memory, 4, 8, 0), 0);
  EXPECT_NE(omp_target_associate_ptr(&Value, Memory, 4, 0, 0), 0);
  Maps{whole(Value, MapDelete)}.exit();
  Maps{whole(Value, MapTo)}.update();
  EXPECT_EQ(Memory[2], 3);
  EXPECT_EQ(omp_target_disassociate_ptr(&Value, 0), 0);
  EXPECT_NE(omp_target_disassociate_ptr(&Value, 0), 0);
}

} // namespace
} // namespace ferry::test
