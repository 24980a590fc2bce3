/// \file
/// What is particular to the Level Zero plugin, on the test driver. The driver and the plugin read
/// their variables once, so each case runs in a child.
#include "test/level_zero/Images.h"
#include "test/plugins/Harness.h"

#include <atomic>
#include <dlfcn.h>
#include <level_zero/ze_api.h>

namespace ferry::test {
namespace {

using abi::SpirvRecord;
using testing::HasSubstr;
using Variables = std::vector<std::pair<const char *, const char *>>;

constexpr std::pair NoExecutor = {"ZE_TEST_EXECUTOR", "off"};
constexpr std::pair Composite = {"ZE_FLAT_DEVICE_HIERARCHY", "COMPOSITE"};

const ferry_plugin *Plugin = nullptr;
int32_t Count = 0;

/// Body runs after `discover`, and gets its status.
void afterDiscovery(const Variables &Settings, const std::function<void(ferry_status)> &Body) {
  inChild([&] {
    for (auto [Name, Value] : Settings)
      setenv(Name, Value, 1);
    Plugin = loadPlugin("level_zero");
    Body(Plugin->discover(&Count));
  });
}

void with(const Variables &Settings, const std::function<void()> &Body) {
  afterDiscovery(Settings, [&](ferry_status Status) {
    ASSERT_OK(Status);
    Body();
  });
}

std::string image(const char *File = "kernels.spv", std::vector<SpirvRecord> Records = {}) {
  std::string Spirv = readFile(besideTest(File));
  Records.push_back({SpirvRecord::Module, "", Spirv});
  return makeSpirvElf(Records);
}

/// As in "0.1 3": the test driver puts the card, and the tile counted from 1, in its UUIDs.
std::string devices() {
  std::string Text;
  for (int32_t Index = 0; Index < Count; ++Index) {
    std::array<char, 128> Name{};
    EXPECT_OK(Plugin->identify(Index, Name.data(), Name.size()));
    Text += (Index ? " " : "") + std::string(1, Name[4]);
    if (Name[6] != '0')
      Text += {'.', static_cast<char>(Name[6] - 1)};
  }
  return Text;
}

TEST(Selection, FollowsTheHierarchyTheMaskTheSelectorAndTheLevel) {
  const char *Mask = "ZE_AFFINITY_MASK", *Selector = "ONEAPI_DEVICE_SELECTOR";
  constexpr std::pair Tiles = {"LIBOMPTARGET_DEVICES", " SubDevice "};
  const char *All = "0.0 0.1 1.0 1.1 2.0 2.1 3.0 3.1";
  const std::vector<std::pair<Variables, const char *>> Cases = {
      {{}, All},
      {{{"ZE_FLAT_DEVICE_HIERARCHY", "COMBINED"}}, All},
      {{Composite}, "0 1 2 3"},
      {{{Mask, "5,0"}}, "0.0 2.1"},
      {{Composite, {Mask, "1,2.1"}}, "1 2.1"},
      {{Tiles}, All},
      {{Composite, Tiles}, All},
      {{Composite, {"LIBOMPTARGET_DEVICES", "SUBSUBDEVICE"}}, All},
      {{{Selector, "level_zero:3,1"}}, "0.1 1.1"},
      {{{Selector, "*:gpu;!level_zero:1,2,3,4,5"}}, "0.0 3.0 3.1"},
      {{{Selector, "level_zero:*.*"}}, All},
      {{{Mask, "4,5,6"}, {Selector, "cuda:0;level_zero:1"}}, "2.1"},
      {{Composite, {Selector, "level_zero:0,2.*,3.1"}}, "0 2.0 2.1 3.1"},
      {{Composite, Tiles, {Selector, "level_zero:1,2;!level_zero:1.0"}}, "1.1 2.0 2.1"}};
  for (const auto &[Settings, Expected] : Cases)
    with(Settings, [&] { EXPECT_EQ(devices(), Expected) << testing::PrintToString(Settings); });
}

TEST(Selection, HavingNoDeviceIsExplainedAndIsNoFailure) {
  const std::vector<std::pair<Variables, const char *>> Cases = {
      {{{"ZE_TEST_CARDS", "0"}}, "no Level Zero driver finds a GPU"},
      {{{"ZE_AFFINITY_MASK", "8"}}, "ZE_AFFINITY_MASK"},
      {{{"ONEAPI_DEVICE_SELECTOR", "level_zero:8"}}, "ONEAPI_DEVICE_SELECTOR leaves out all 8"}};
  for (const auto &[Settings, Expected] : Cases)
    afterDiscovery(Settings, [&](ferry_status Status) {
      EXPECT_EQ(Status, FERRY_NOT_FOUND);
      EXPECT_THAT(Plugin->lastError(), HasSubstr(Expected));
    });
}

TEST(Devices, CardHasTheMemoryAndCoresOfItsTiles) {
  with({Composite, {"ONEAPI_DEVICE_SELECTOR", "level_zero:0,1.0"}}, [] {
    ferry_device_info Card{sizeof Card}, Tile{sizeof Tile};
    ASSERT_OK(Plugin->describe(0, &Card));
    ASSERT_OK(Plugin->describe(1, &Tile));
    EXPECT_STREQ(Card.Architecture, "pvc");
    EXPECT_EQ(Card.MemoryBytes, 2 * Tile.MemoryBytes);
    EXPECT_EQ(Card.Multiprocessors, 2 * Tile.Multiprocessors);
  });
}

TEST(Devices, LinkedOnesCopyFromEachOther) {
  with({NoExecutor}, [] {
    Session Reader(Plugin, 0, image()), Linked(Plugin, 2, image()), Distant(Plugin, 4, image());
    EXPECT_FALSE(Plugin->reachPeer(Reader.Device, Distant.Device));
    ASSERT_TRUE(Plugin->reachPeer(Reader.Device, Linked.Device));
    int64_t *Here = Reader.allocate(FERRY_MEMORY_DEVICE);
    int64_t *There = Linked.allocate(FERRY_MEMORY_DEVICE);
    EXPECT_FALSE(Plugin->canAddress(Reader.Device, There, 8));
    EXPECT_TRUE(Plugin->isPinned(Reader.Device, Distant.allocate(FERRY_MEMORY_PINNED), 8));
    ASSERT_OK(Plugin->fill(Linked.Queue, There, 0xff, 8));
    ASSERT_OK(Plugin->wait(Linked.Queue));
    ASSERT_OK(Plugin->copy(Reader.Queue, FERRY_WITHIN_DEVICE, Here, There, 8));
    EXPECT_EQ(Reader.read(Here), -1);
  });
}

TEST(Devices, BlockMayExceedTheDriversUsualLimit) {
  with({NoExecutor}, [] {
    Session On(Plugin, 0, image());
    constexpr size_t Words = size_t{5} << 27;
    int64_t *Last = On.allocate(FERRY_MEMORY_DEVICE, Words) + Words - 1;
    ASSERT_OK(Plugin->fill(On.Queue, Last, 0xff, 8));
    EXPECT_EQ(On.read(Last), -1);
  });
}

TEST(Devices, UnifiedMemoryNeedsAtomicAndConcurrentAccess) {
  for (const char *Access : {"1", "3", "5", "7"})
    with({{"ZE_TEST_SYSTEM", Access}},
         [&] { EXPECT_EQ(Plugin->sharesHostMemory(0), *Access == '7'); });
}

TEST(Devices, MemoryIsFreedOnlyAfterTheKernelsThatRun) {
  with({{"ZE_TEST_KERNEL_MS", "200"}}, [] {
    Session On(Plugin, 0, image());
    void *Block = nullptr;
    ASSERT_OK(Plugin->allocate(On.Device, FERRY_MEMORY_DEVICE, 8, &Block));
    ASSERT_OK(On.launch("appendDigit", {word(Block), 1}));
    ASSERT_OK(Plugin->release(On.Device, FERRY_MEMORY_DEVICE, Block));
    EXPECT_EQ(Plugin->poll(On.Queue), FERRY_OK);
  });
}

TEST(Images, DoubleNeedsADeviceThatHasIt) {
  with({{"ZE_TEST_MODEL", "dg2"}}, [] {
    int32_t Rank = 0;
    std::string Plain = image(), Double = image("double.spv");
    EXPECT_OK(Plugin->rateImage(0, Plain.data(), Plain.size(), &Rank));
    EXPECT_EQ(Plugin->rateImage(0, Double.data(), Double.size(), &Rank), FERRY_UNSUPPORTED);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("'double', which this GPU lacks"));
  });
}

TEST(Images, FailedBuildQuotesTheCompilersLog) {
  with({}, [] {
    Session On(Plugin, 0, image());
    std::string Broken = image("undefined.spv");
    ferry_module *Module = nullptr;
    EXPECT_EQ(Plugin->loadImage(On.Device, Broken.data(), Broken.size(), &Module), FERRY_FAILED);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("cannot compile the image's SPIR-V"));
    EXPECT_THAT(Plugin->lastError(), HasSubstr("definedNowhere"));
  });
}

TEST(Images, NativeCodeThatTheDriverRefusesGivesWayToSpirv) {
  with({}, [] {
    testing::internal::CaptureStderr();
    Session On(Plugin, 0, image("kernels.spv", {{SpirvRecord::Native, "pvc", "rubbish"}}));
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("for pvc, does not suit"));
    int64_t *Out = On.allocate(FERRY_MEMORY_DEVICE);
    ASSERT_OK(On.launch("store", {word(Out), 7}));
    EXPECT_EQ(On.read(Out), 7);
  });
}

/// The test driver runs whatever it may in the reverse order.
TEST(Queues, KeepTheirOrderAcrossBothEngines) {
  for (const char *Model : {"pvc", "dg2"})
    with({{"ZE_TEST_MODEL", Model}}, [] {
      Session On(Plugin, 0, image());
      std::vector<int64_t> In(1 << 15, 1), Out(In.size());
      size_t Bytes = In.size() * sizeof(int64_t);
      int64_t *Block = On.allocate(FERRY_MEMORY_DEVICE, In.size());
      int64_t *Flag = On.allocate(FERRY_MEMORY_PINNED, 2);
      *Flag = 0;
      ASSERT_OK(On.launch("awaitFlag", {word(Flag), word(Block)}));
      ASSERT_OK(Plugin->copy(On.Queue, FERRY_TO_DEVICE, Block, In.data(), Bytes));
      for (uint64_t Digit = 2; Digit < 6; ++Digit)
        ASSERT_OK(On.launch("appendDigit", {word(Block), Digit}));
      ASSERT_OK(Plugin->copy(On.Queue, FERRY_TO_HOST, Out.data(), Block, Bytes));
      std::atomic_ref(*Flag).store(9);
      ASSERT_OK(Plugin->wait(On.Queue));
      In[0] = 12345;
      EXPECT_EQ(Out, In);
    });
}

TEST(Queues, UseTheirEventsAgainWithoutBeingWaitedFor) {
  with({NoExecutor, {"ZE_TEST_FAIL", "zeEventCreate:201+:0x70000003"}}, [] {
    Session On(Plugin, 0, image());
    int64_t *Block = On.allocate(FERRY_MEMORY_DEVICE);
    ferry_event *Event = nullptr;
    ASSERT_OK(Plugin->createEvent(On.Device, &Event));
    for (int Round = 0; Round <= 0x3ff; ++Round) {
      ASSERT_OK(Plugin->fill(On.Queue, Block, Round, 8));
      ASSERT_OK(Plugin->recordEvent(On.Queue, Event));
      ASSERT_OK(Plugin->waitEvent(Event));
    }
    EXPECT_EQ(On.read(Block), -1);
    EXPECT_OK(Plugin->destroyEvent(Event));
  });
}

TEST(Queues, ExposedOneCoversTheProgramsOwnCommands) {
  with({}, [] {
    Session On(Plugin, 0, image());
    ferry_native_handles Native{sizeof Native};
    ASSERT_OK(Plugin->exposeQueue(On.Queue, &Native));
    EXPECT_STREQ(Native.RuntimeName, "level_zero");
    ze_device_properties_t Facts{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, nullptr, ZE_DEVICE_TYPE_CPU};
    auto *Describe = reinterpret_cast<decltype(&zeDeviceGetProperties)>(
        dlsym(dlopen("libze_loader.so.1", RTLD_NOW), "zeDeviceGetProperties"));
    ASSERT_TRUE(Native.Platform && Native.DeviceHandle);
    ASSERT_EQ(Describe(static_cast<ze_device_handle_t>(Native.DeviceHandle), &Facts),
              ZE_RESULT_SUCCESS);
    EXPECT_EQ(Facts.type, ZE_DEVICE_TYPE_GPU);
    auto *Fill = reinterpret_cast<decltype(&zeCommandListAppendMemoryFill)>(
        dlsym(dlopen("libze_loader.so.1", RTLD_NOW), "zeCommandListAppendMemoryFill"));
    constexpr size_t Words = 1 << 22;
    int64_t *Block = On.allocate(FERRY_MEMORY_PINNED, Words);
    for (int64_t Value : {0, -1}) {
      ASSERT_EQ(Fill(static_cast<ze_command_list_handle_t>(Native.Queue), Block, &Value, 1,
                     Words * sizeof Value, nullptr, 0, nullptr),
                ZE_RESULT_SUCCESS);
      ASSERT_OK(Plugin->wait(On.Queue));
      EXPECT_EQ(Block[0], Value);
      EXPECT_EQ(Block[Words - 1], Value);
    }
  });
}

TEST(Faults, TrapsAndAssertionsAreToldApart) {
  for (auto [Kind, Text] : {std::pair{abi::SpirvFault::Trap, "trapped"},
                            std::pair{abi::SpirvFault::Assertion, "assertion"}})
    with({}, [&] {
      Session On(Plugin, 0, image("kernels.spv", {{SpirvRecord::Symbol, abi::FaultAddressName}}));
      EXPECT_OK(On.run("fault", {0}));
      EXPECT_EQ(On.run("fault", {static_cast<uint64_t>(Kind)}), FERRY_KERNEL_FAULT);
      EXPECT_THAT(Plugin->lastError(), HasSubstr(Text));
    });
}

TEST(Faults, HostPointerInAKernelLosesTheDeviceAndEndsPolling) {
  with({}, [] {
    Session On(Plugin, 0, image());
    int64_t OnHost = 0;
    ASSERT_OK(On.launch("store", {word(&OnHost), 1}));
    ferry_status Status = FERRY_PENDING;
    while (Status == FERRY_PENDING)
      Status = Plugin->poll(On.Queue);
    EXPECT_EQ(Status, FERRY_KERNEL_FAULT);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("the device is lost"));
  });
}

/// Returns the first failure of a program's usual calls.
std::string failureOfAProgram() try {
  Session On(Plugin, 0, image());
  int64_t *Block = On.allocate(FERRY_MEMORY_DEVICE);
  if (Plugin->fill(On.Queue, Block, 0, 8) || On.run("store", {word(Block), 1}))
    return Plugin->lastError();
  On.read(Block);
  return {};
} catch (const std::runtime_error &Error) {
  return Error.what();
}

TEST(Faults, EveryFailedCallIsReported) {
  for (std::string Function :
       {"zeContextCreate", "zeModuleCreate", "zeCommandListCreateImmediate", "zeMemAllocDevice",
        "zeEventPoolCreate", "zeEventCreate", "zeCommandListAppendMemoryFill", "zeKernelCreate",
        "zeKernelGetProperties", "zeKernelSetIndirectAccess", "zeKernelSetArgumentValue",
        "zeKernelSetGroupSize", "zeCommandListAppendLaunchKernel", "zeCommandListAppendMemoryCopy"})
    with({NoExecutor, {"ZE_TEST_FAIL", (Function + ":1+:0x70000003").c_str()}},
         [&] { EXPECT_THAT(failureOfAProgram(), HasSubstr("out of memory")) << Function; });
}

} // namespace
} // namespace ferry::test
