/// \file
/// A Level Zero driver for tests, which the real loader opens through ZE_ENABLE_ALT_DRIVERS.
///
/// It emulates Intel's cards, runs each command list on a thread, and has an executor run kernels.
/// It stops the program at any use of the API that the specification forbids and that it can see.
/// Like Intel's driver it applies ZE_FLAT_DEVICE_HIERARCHY and ZE_AFFINITY_MASK. Its own variables:
///
///   ZE_TEST_CARDS     How many cards there are: 4. Cards 0 and 1 are linked, as are 2 and 3.
///   ZE_TEST_MODEL     pvc, with two tiles; or dg2, with one tile, no double and no copy engine.
///   ZE_TEST_EXECUTOR  The folder of the OpenCL runtime. With "off", kernels do nothing.
///   ZE_TEST_BUILD_MS  How long each build of a module sleeps.
///   ZE_TEST_KERNEL_MS How long each kernel sleeps.
///   ZE_TEST_TOGETHER  No build of a module ends until this many have begun.
///   ZE_TEST_SYSTEM    What the GPUs claim that they can do with ordinary memory, as a number.
///   ZE_TEST_FAIL      The calls that fail, as test/faults/FaultPlan.h describes.
///
/// Its state is never destroyed, because a program may offload while it exits.
#ifndef FERRY_TEST_LEVEL_ZERO_DRIVER_DRIVER_H
#define FERRY_TEST_LEVEL_ZERO_DRIVER_DRIVER_H

#include "test/faults/FaultPlan.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <level_zero/ze_ddi.h>
#include <string>
#include <vector>

/// A card or a tile.
struct _ze_device_handle_t {
  uint32_t Card = 0;
  uint32_t FirstTile = 0;
  uint32_t Tiles = 1;
  bool IsSubdevice = false;
  std::vector<ze_device_handle_t> Parts;
  size_t BytesInUse = 0; ///< Guarded by the memory's lock.

  size_t memoryBytes() const { return Tiles * (size_t{16} << 30); }
  bool reaches(const _ze_device_handle_t &Peer) const { return Card / 2 == Peer.Card / 2; }
};

namespace ferry::test::ze {

struct Model {
  const char *Name;
  const char *Architecture;
  uint32_t DeviceId;
  uint32_t CoreFamily; ///< As ocloc writes it in a binary.
  uint32_t Tiles;
  bool HasDouble;
  bool HasCopyEngine;
};
const Model &model();

inline constexpr uint32_t ComputeGroup = 0, CopyGroup = 1;
inline constexpr uint32_t MaxGroupSize = 1024, SubgroupSize = 32;
inline constexpr uint32_t MaxLocalBytes = 128 << 10;
inline constexpr size_t MaxBlockBytes = size_t{4} << 30;
inline constexpr uint32_t KernelTimestampBits = 32;

/// The reading of the devices' clock.
uint64_t ticks();

/// Set for all devices at once, when the executor dies.
inline constinit std::atomic<bool> IsLost = false;

inline std::string variable(const char *Name, const char *Default = "") {
  const char *Value = std::getenv(Name);
  return Value && *Value ? Value : Default;
}

inline void require(bool Condition, const char *Rule) {
  if (Condition)
    return;
  std::fprintf(stderr, "ze-test-driver: %s\n", Rule);
  std::abort();
}

/// Answers a call that asks for a count, or for up to that many items.
template <typename Item>
ze_result_t listItems(const std::vector<Item> &Items, uint32_t *Count, Item *Into) {
  if (*Count == 0 || *Count > Items.size())
    *Count = Items.size();
  if (Into)
    std::copy_n(Items.begin(), *Count, Into);
  return ZE_RESULT_SUCCESS;
}

FaultPlan &plannedFailures();

/// Makes a lambda without captures into an entry of a table.
template <typename Name, typename Body, typename... Types>
void install(ze_result_t (*&Entry)(Types...), Name, Body) {
  Entry = [](Types... Arguments) -> ze_result_t {
    return plannedFailures().run(Name()(), [&] { return Body()(Arguments...); });
  };
}

/// The API leaves the group out of this one name.
inline std::string_view nameOf(std::string_view Entry) {
  return Entry == "zeGlobalInit" ? "zeInit" : Entry;
}

/// Enters the function Body as ze<Group><Function>.
#define ZE_ENTRY(Group, Function, Body)                                                            \
  install(                                                                                         \
      Tables.Group.pfn##Function, [] { return nameOf("ze" #Group #Function); },                    \
      [](auto... Arguments) { return Body(Arguments...); })

template <typename Handle> ze_result_t destroy(Handle Object) {
  delete Object;
  return ZE_RESULT_SUCCESS;
}

void addHardware(ze_dditable_t &Tables);
void addMemory(ze_dditable_t &Tables);
void addModules(ze_dditable_t &Tables);
void addEvents(ze_dditable_t &Tables);
void addCommands(ze_dditable_t &Tables);

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_DRIVER_DRIVER_H
