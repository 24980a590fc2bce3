/// \file
/// The emulated cards, and what they say of themselves.
#include "test/level_zero/driver/Driver.h"

#include "base/Clock.h"
#include "test/level_zero/driver/Executor.h"

#include <cstring>
#include <sstream>

struct _ze_driver_handle_t {
  std::vector<ze_device_handle_t> Devices;
};

struct _ze_context_handle_t {};

namespace ferry::test::ze {
namespace {

constexpr uint64_t TickNanoseconds = 80;
constexpr uint32_t TimestampBits = 36;

/// Under COMPOSITE the mask's entries are cards or `card.tile`; otherwise they number all tiles.
bool passesMask(bool IsComposite, uint32_t Card, uint32_t Tile) {
  std::string Mask = variable("ZE_AFFINITY_MASK");
  std::string Whole = std::to_string(IsComposite ? Card : Card * model().Tiles + Tile);
  std::string Part = IsComposite ? Whole + "." + std::to_string(Tile) : Whole;
  std::istringstream Entries(Mask);
  for (std::string Entry; std::getline(Entries >> std::ws, Entry, ',');)
    if (Entry == Whole || Entry == Part)
      return true;
  return Mask.empty();
}

std::vector<ze_device_handle_t> findDevices() {
  std::string Hierarchy = variable("ZE_FLAT_DEVICE_HIERARCHY");
  bool IsComposite = Hierarchy == "COMPOSITE";
  std::vector<ze_device_handle_t> Devices;
  for (uint32_t Card = 0; Card < std::stoul(variable("ZE_TEST_CARDS", "4")); ++Card) {
    std::vector<ze_device_handle_t> Tiles;
    for (uint32_t Tile = 0; Tile < model().Tiles; ++Tile)
      if (passesMask(IsComposite, Card, Tile))
        Tiles.push_back(new _ze_device_handle_t{Card, Tile});
    for (ze_device_handle_t Tile : Tiles)
      Tile->IsSubdevice = Tiles.size() > 1 && (IsComposite || Hierarchy == "COMBINED");
    if (IsComposite && Tiles.size() > 1)
      Devices.push_back(new _ze_device_handle_t{Card, 0, model().Tiles, false, Tiles});
    else
      Devices.insert(Devices.end(), Tiles.begin(), Tiles.end());
  }
  return Devices;
}

ze_driver_handle_t driver() {
  static auto *Only = new _ze_driver_handle_t{findDevices()};
  return Only;
}

ze_result_t start(ze_init_flags_t) {
  return driver()->Devices.empty() ? ZE_RESULT_ERROR_UNINITIALIZED : ZE_RESULT_SUCCESS;
}

ze_result_t getDrivers(uint32_t *Count, ze_driver_handle_t *Into) {
  return listItems({driver()}, Count, Into);
}

ze_result_t getApiVersion(ze_driver_handle_t, ze_api_version_t *Version) {
  *Version = ZE_API_VERSION_1_3;
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeDriver(ze_driver_handle_t, ze_driver_properties_t *Facts) {
  // As with Intel's driver, this differs from run to run.
  static const uint64_t Started = monotonicNanoseconds();
  Facts->uuid = {};
  std::memcpy(Facts->uuid.id, &Started, sizeof Started);
  Facts->driverVersion = 0x01030001;
  return ZE_RESULT_SUCCESS;
}

ze_result_t getExtensions(ze_driver_handle_t, uint32_t *Count,
                          ze_driver_extension_properties_t *Into) {
  return listItems(
      {{ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_CURRENT}},
      Count, Into);
}

ze_result_t getDevices(ze_driver_handle_t Driver, uint32_t *Count, ze_device_handle_t *Into) {
  return listItems(Driver->Devices, Count, Into);
}

ze_result_t getParts(ze_device_handle_t Device, uint32_t *Count, ze_device_handle_t *Into) {
  return listItems(Device->Parts, Count, Into);
}

/// A tile has 4 cores where the real one has 64, which keeps grids small enough for a CPU.
ze_result_t describeDevice(ze_device_handle_t Device, ze_device_properties_t *Facts) {
  bool WantsFrequency = Facts->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2;
  *Facts = {.stype = Facts->stype,
            .pNext = Facts->pNext,
            .type = ZE_DEVICE_TYPE_GPU,
            .vendorId = 0x8086,
            .deviceId = model().DeviceId,
            .flags = Device->IsSubdevice ? uint32_t{ZE_DEVICE_PROPERTY_FLAG_SUBDEVICE} : 0,
            .subdeviceId = Device->FirstTile,
            .coreClockRate = 1600,
            .maxMemAllocSize = MaxBlockBytes,
            .numThreadsPerEU = 8,
            .physicalEUSimdWidth = 16,
            .numEUsPerSubslice = 8,
            .numSubslicesPerSlice = 4,
            .numSlices = Device->Tiles,
            .timerResolution = WantsFrequency ? 1'000'000'000 / TickNanoseconds : TickNanoseconds,
            .timestampValidBits = TimestampBits,
            .kernelTimestampValidBits = KernelTimestampBits};
  Facts->uuid.id[0] = Device->Card;
  Facts->uuid.id[1] = Device->Parts.empty() ? Device->FirstTile + 1 : 0;
  std::snprintf(Facts->name, sizeof Facts->name, "%s", model().Name);
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeCompute(ze_device_handle_t, ze_device_compute_properties_t *Facts) {
  *Facts = {Facts->stype,
            Facts->pNext,
            MaxGroupSize,
            MaxGroupSize,
            MaxGroupSize,
            MaxGroupSize,
            UINT32_MAX,
            UINT32_MAX,
            UINT32_MAX,
            MaxLocalBytes,
            2,
            {16, SubgroupSize}};
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeModules(ze_device_handle_t, ze_device_module_properties_t *Facts) {
  Facts->spirvVersionSupported = ZE_MAKE_VERSION(1, 4);
  Facts->flags =
      ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS | (model().HasDouble ? ZE_DEVICE_MODULE_FLAG_FP64 : 0);
  Facts->maxArgumentsSize = 2048;
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeAccess(ze_device_handle_t, ze_device_memory_access_properties_t *Facts) {
  constexpr uint32_t Access = ZE_MEMORY_ACCESS_CAP_FLAG_RW;
  *Facts = {Facts->stype,
            Facts->pNext,
            Access,
            Access,
            Access,
            0,
            static_cast<uint32_t>(std::stoi(variable("ZE_TEST_SYSTEM", "0")))};
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeMemory(ze_device_handle_t Device, uint32_t *Count,
                           ze_device_memory_properties_t *Into) {
  return listItems(
      {{.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES, .totalSize = Device->memoryBytes()}},
      Count, Into);
}

ze_result_t describeEngines(ze_device_handle_t, uint32_t *Count,
                            ze_command_queue_group_properties_t *Into) {
  constexpr auto Type = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
  constexpr uint32_t Copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  std::vector<ze_command_queue_group_properties_t> Groups = {
      {Type, nullptr, Copies | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, 128, 1}};
  if (model().HasCopyEngine)
    Groups.push_back({Type, nullptr, Copies, 1, 1});
  return listItems(Groups, Count, Into);
}

ze_result_t canAccessPeer(ze_device_handle_t Device, ze_device_handle_t Peer, ze_bool_t *Can) {
  *Can = Device->reaches(*Peer);
  return ZE_RESULT_SUCCESS;
}

ze_result_t getStatus(ze_device_handle_t) {
  return IsLost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}

ze_result_t getTimestamps(ze_device_handle_t, uint64_t *Host, uint64_t *Device) {
  *Host = monotonicNanoseconds();
  *Device = ticks();
  return ZE_RESULT_SUCCESS;
}

ze_result_t createContext(ze_driver_handle_t, const ze_context_desc_t *, ze_context_handle_t *Out) {
  // Starting the executor is part of starting a device, not of the first build.
  if (hasExecutor())
    askExecutor(Request::Greet, {});
  *Out = new _ze_context_handle_t;
  return ZE_RESULT_SUCCESS;
}

} // namespace

const Model &model() {
  static constexpr Model Max{"Emulated Max 1550", "pvc", 0x0bd5, 0xc08, 2, true, true};
  static constexpr Model Arc{"Emulated Arc A770", "dg2", 0x56a0, 0xc07, 1, false, false};
  static const Model &Chosen = variable("ZE_TEST_MODEL") == "dg2" ? Arc : Max;
  return Chosen;
}

/// Starts just short of the point where kernels' timestamps wrap.
uint64_t ticks() {
  static const uint64_t Origin = monotonicNanoseconds();
  uint64_t Elapsed = (monotonicNanoseconds() - Origin) / TickNanoseconds;
  return ((uint64_t{3} << KernelTimestampBits) - 1000 + Elapsed) % (uint64_t{1} << TimestampBits);
}

void addHardware(ze_dditable_t &Tables) {
  ZE_ENTRY(Global, Init, start);
  ZE_ENTRY(Driver, Get, getDrivers);
  ZE_ENTRY(Driver, GetApiVersion, getApiVersion);
  ZE_ENTRY(Driver, GetProperties, describeDriver);
  ZE_ENTRY(Driver, GetExtensionProperties, getExtensions);
  ZE_ENTRY(Device, Get, getDevices);
  ZE_ENTRY(Device, GetSubDevices, getParts);
  ZE_ENTRY(Device, GetProperties, describeDevice);
  ZE_ENTRY(Device, GetComputeProperties, describeCompute);
  ZE_ENTRY(Device, GetModuleProperties, describeModules);
  ZE_ENTRY(Device, GetMemoryAccessProperties, describeAccess);
  ZE_ENTRY(Device, GetMemoryProperties, describeMemory);
  ZE_ENTRY(Device, GetCommandQueueGroupProperties, describeEngines);
  ZE_ENTRY(Device, CanAccessPeer, canAccessPeer);
  ZE_ENTRY(Device, GetStatus, getStatus);
  ZE_ENTRY(Device, GetGlobalTimestamps, getTimestamps);
  ZE_ENTRY(Context, Create, createContext);
  ZE_ENTRY(Context, Destroy, destroy);
}

} // namespace ferry::test::ze
