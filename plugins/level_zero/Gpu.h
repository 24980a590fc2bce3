/// \file
/// What is known of a card or a tile without starting it.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_GPU_H
#define FERRY_PLUGINS_LEVEL_ZERO_GPU_H

#include "plugins/level_zero/Loader.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::plugins::ze {

struct Gpu {
  ze_driver_handle_t Driver = nullptr;
  ze_device_handle_t Handle = nullptr;

  ze_driver_properties_t DriverFacts{ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
  /// With this type the timer's resolution is in ticks a second.
  ze_device_properties_t General{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2, nullptr,
                                 ZE_DEVICE_TYPE_GPU};
  ze_device_compute_properties_t Compute{ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  ze_device_module_properties_t Modules{ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
  ze_device_memory_access_properties_t Access{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
  uint64_t MemoryBytes = 0;
  /// Whether a block may be larger than General.maxMemAllocSize.
  bool AllowsLargeBlocks = false;
  /// The ordinals of the engines that run kernels, and of those that only copy.
  uint32_t ComputeGroup = 0;
  std::optional<uint32_t> CopyGroup;

  /// Fills the fields that follow Handle.
  ferry_status inquire();

  /// As ocloc's -device spells it: a name such as "pvc", or else the PCI id.
  std::string architecture() const;
  /// Whether ocloc's device Name is known to mean other GPUs than this one.
  bool differsFrom(std::string_view Name) const;
  std::string uuid() const;
  uint32_t cores() const { return General.numSlices * General.numSubslicesPerSlice; }
  /// A hardware thread runs one sub-group.
  uint32_t subgroupsPerCore() const { return General.numEUsPerSubslice * General.numThreadsPerEU; }
  uint32_t widestSubgroup() const;

  ferry_device_info describe() const;
};

/// Asks for a count, and then for that many items, each of which starts as Blank.
template <typename Item, typename Function, typename... Types>
ze_result_t enumerate(std::vector<Item> &Items, const Item &Blank, Function Callee,
                      Types... Arguments) {
  uint32_t Count = 0;
  if (ze_result_t Result = Callee(Arguments..., &Count, nullptr))
    return Result;
  Items.assign(Count, Blank);
  return Count ? Callee(Arguments..., &Count, Items.data()) : ZE_RESULT_SUCCESS;
}

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_GPU_H
