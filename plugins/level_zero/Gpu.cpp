#include "plugins/level_zero/Gpu.h"

#include "base/Environment.h"
#include "base/Failure.h"
#include "base/Switch.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>

namespace ferry::plugins::ze {
namespace {

struct Family {
  std::string_view Name;
  uint32_t FirstId, LastId; ///< PCI device ids.
};

constexpr std::array<Family, 13> Families = {{{"pvc", 0x0b69, 0x0b6e},
                                              {"pvc", 0x0bd0, 0x0bdb},
                                              {"dg1", 0x4905, 0x4909},
                                              {"dg2", 0x4f80, 0x4f88},
                                              {"dg2", 0x5690, 0x56c2},
                                              {"lnl", 0x6420, 0x64b0},
                                              {"mtl", 0x7d40, 0x7d40},
                                              {"mtl", 0x7d45, 0x7d45},
                                              {"mtl", 0x7d55, 0x7d55},
                                              {"mtl", 0x7dd5, 0x7dd5},
                                              {"tgllp", 0x9a40, 0x9a78},
                                              {"ptl", 0xb080, 0xb0b0},
                                              {"bmg", 0xe202, 0xe223}}};

/// Empty for an id that is not in the table.
std::string_view familyOf(uint32_t Id) {
  for (const Family &Each : Families)
    if (Each.FirstId <= Id && Id <= Each.LastId)
      return Each.Name;
  return {};
}

ze_result_t readProperties(Gpu &Into) {
  if (ze_result_t Result = Api.zeDriverGetProperties(Into.Driver, &Into.DriverFacts))
    return Result;
  if (ze_result_t Result = Api.zeDeviceGetProperties(Into.Handle, &Into.General))
    return Result;
  if (ze_result_t Result = Api.zeDeviceGetComputeProperties(Into.Handle, &Into.Compute))
    return Result;
  if (ze_result_t Result = Api.zeDeviceGetModuleProperties(Into.Handle, &Into.Modules))
    return Result;
  return Api.zeDeviceGetMemoryAccessProperties(Into.Handle, &Into.Access);
}

ze_result_t readMemory(Gpu &Into) {
  std::vector<ze_device_memory_properties_t> Banks;
  if (ze_result_t Result = enumerate(Banks, {ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
                                     Api.zeDeviceGetMemoryProperties, Into.Handle))
    return Result;
  for (const ze_device_memory_properties_t &Bank : Banks)
    Into.MemoryBytes += Bank.totalSize;

  std::vector<ze_driver_extension_properties_t> Extensions;
  ze_result_t Result = enumerate(Extensions, {}, Api.zeDriverGetExtensionProperties, Into.Driver);
  Into.AllowsLargeBlocks = std::ranges::any_of(Extensions, [](const auto &Extension) {
    return std::string_view(Extension.name) == ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME;
  });
  return Result;
}

ferry_status chooseEngines(Gpu &Into) {
  std::vector<ze_command_queue_group_properties_t> Groups;
  if (ze_result_t Result = enumerate(Groups, {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
                                     Api.zeDeviceGetCommandQueueGroupProperties, Into.Handle))
    return explain(Result, "query the GPU's engines");
  std::optional<uint32_t> Compute;
  // The first of each kind wins: later copy engines are meant for the links between cards.
  for (uint32_t Ordinal = Groups.size(); Ordinal-- > 0;) {
    if (Groups[Ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
      Compute = Ordinal;
    else if (Groups[Ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY)
      Into.CopyGroup = Ordinal;
  }
  if (!Compute)
    return fail(FERRY_UNSUPPORTED, "%s has no engine that runs kernels", Into.General.name);
  Into.ComputeGroup = *Compute;
  if (!parseSwitchWord(settingWord("LIBOMPTARGET_LEVEL_ZERO_USE_COPY_ENGINE")).value_or(true))
    Into.CopyGroup.reset();
  return FERRY_OK;
}

} // namespace

ferry_status Gpu::inquire() {
  if (ze_result_t Result = readProperties(*this))
    return explain(Result, "query the GPU");
  if (ze_result_t Result = readMemory(*this))
    return explain(Result, "query the GPU's memory");
  return chooseEngines(*this);
}

std::string Gpu::architecture() const {
  if (std::string_view Name = familyOf(General.deviceId); !Name.empty())
    return std::string(Name);
  std::array<char, 16> Id{};
  std::snprintf(Id.data(), Id.size(), "0x%04x", General.deviceId);
  return Id.data();
}

bool Gpu::differsFrom(std::string_view Name) const {
  std::string_view Own = familyOf(General.deviceId);
  // A list or a range may cover this GPU too.
  if (Name.find_first_of(",:") != std::string_view::npos)
    return false;
  if (Name.starts_with("acm") || Name.starts_with("ats"))
    Name = "dg2";
  return !Own.empty() && std::ranges::any_of(Families, [&](const Family &Each) {
    return Each.Name != Own && Name.starts_with(Each.Name);
  });
}

std::string Gpu::uuid() const {
  constexpr std::string_view Digits = "0123456789abcdef";
  std::string Text;
  for (uint8_t Byte : General.uuid.id)
    Text += {Digits[Byte / 16], Digits[Byte % 16]};
  return Text;
}

uint32_t Gpu::widestSubgroup() const {
  uint32_t Widest = 1;
  for (uint32_t Width : std::span(Compute.subGroupSizes, Compute.numSubGroupSizes))
    Widest = std::max(Widest, Width);
  return Widest;
}

ferry_device_info Gpu::describe() const {
  ferry_device_info Info{.Kind = FERRY_DEVICE_GPU};
  std::snprintf(Info.Name, sizeof Info.Name, "%.127s", General.name);
  std::snprintf(Info.Architecture, sizeof Info.Architecture, "%s", architecture().c_str());
  Info.MemoryBytes = MemoryBytes;
  Info.Multiprocessors = cores();
  Info.WarpSize = widestSubgroup();
  Info.MaxThreadsPerTeam = std::min(Compute.maxTotalGroupSize, Compute.maxGroupSizeX);
  Info.MaxTeams = std::min<uint32_t>(Compute.maxGroupCountX, INT32_MAX);
  Info.CoresPerMultiprocessor = General.numEUsPerSubslice * General.physicalEUSimdWidth;
  std::snprintf(Info.Vendor, sizeof Info.Vendor, "intel");
  // Intel's packing of major, minor and build number.
  uint32_t Version = DriverFacts.driverVersion;
  std::snprintf(Info.DriverVersion, sizeof Info.DriverVersion, "%u.%u.%u", Version >> 24,
                Version >> 16 & 0xff, Version & 0xffff);
  std::snprintf(Info.CompileFlags, sizeof Info.CompileFlags, "-fopenmp-targets=spirv64-intel");
  return Info;
}

} // namespace ferry::plugins::ze
