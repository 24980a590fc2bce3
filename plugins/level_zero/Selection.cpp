#include "plugins/level_zero/Selection.h"

#include "base/Environment.h"
#include "base/Failure.h"
#include "base/OneApiSelector.h"
#include "base/Warning.h"

#include <algorithm>

namespace ferry::plugins::ze {
namespace {

constexpr size_t Levels = 3;
constexpr llvm::StringLiteral Backend = "level_zero";

OneApiSelector readSelector() {
  return llvm::expectedToOptional(OneApiSelector::parse(settingText("ONEAPI_DEVICE_SELECTOR")))
      .value_or(OneApiSelector());
}

/// How many levels below a card the devices lie.
size_t readLevel() {
  const std::string Word = settingWord("LIBOMPTARGET_DEVICES");
  if (Word == "subsubdevice")
    return 2;
  return Word == "subdevice" ? 1 : 0;
}

/// Walks from each GPU down to its sub-devices and theirs. One that has none counts as its own only
/// sub-device, so asking for tiles gives the same devices whether or not the driver shows cards.
class Chooser {
public:
  explicit Chooser(std::vector<Gpu> &Chosen) : Chosen(Chosen) {}

  ze_result_t visitDriver(ze_driver_handle_t Driver) {
    std::vector<ze_device_handle_t> Devices;
    if (ze_result_t Result = enumerate(Devices, {}, Api.zeDeviceGet, Driver))
      return Result;
    for (ze_device_handle_t Device : Devices) {
      ze_device_properties_t Facts{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES, nullptr,
                                   ZE_DEVICE_TYPE_GPU};
      if (ze_result_t Result = Api.zeDeviceGetProperties(Device, &Facts))
        return Result;
      if (Facts.type != ZE_DEVICE_TYPE_GPU)
        continue;
      Path = {Seen++};
      if (ze_result_t Result = visit(Driver, Device, false))
        return Result;
    }
    return ZE_RESULT_SUCCESS;
  }

  uint32_t seen() const { return Seen; }

private:
  /// IsOwed says that a whole of which Device is a part was selected, but lies above Level.
  ze_result_t visit(ze_driver_handle_t Driver, ze_device_handle_t Device, bool IsOwed) {
    if (Selector.excludes(Backend, Path))
      return ZE_RESULT_SUCCESS;
    bool IsSelected = IsOwed || Selector.selects(Backend, Path);
    bool IsTooHigh = Path.size() <= Level;
    if (IsSelected && !IsTooHigh && std::ranges::count(Chosen, Device, &Gpu::Handle) == 0)
      Chosen.push_back({Driver, Device});
    if (Path.size() == Levels)
      return ZE_RESULT_SUCCESS;

    std::vector<ze_device_handle_t> Parts;
    if (ze_result_t Result = enumerate(Parts, {}, Api.zeDeviceGetSubDevices, Device))
      return Result;
    if (Parts.empty())
      Parts.push_back(Device);
    Path.push_back(0);
    for (ze_device_handle_t Part : Parts) {
      if (ze_result_t Result = visit(Driver, Part, IsSelected && IsTooHigh))
        return Result;
      ++Path.back();
    }
    Path.pop_back();
    return ZE_RESULT_SUCCESS;
  }

  const OneApiSelector Selector = readSelector();
  const size_t Level = readLevel();
  std::vector<Gpu> &Chosen;
  std::vector<uint32_t> Path;
  uint32_t Seen = 0;
};

/// The driver passes over any other spelling in silence.
void checkHierarchy() {
  const std::string Value = variable("ZE_FLAT_DEVICE_HIERARCHY");
  if (!Value.empty() && Value != "FLAT" && Value != "COMPOSITE" && Value != "COMBINED")
    printWarningOnce("the driver ignores ZE_FLAT_DEVICE_HIERARCHY='" + Value +
                     "'; it takes exactly FLAT, COMPOSITE or COMBINED");
}

} // namespace

ferry_status selectGpus(std::vector<Gpu> &Selected) {
  std::vector<ze_driver_handle_t> Drivers;
  if (ze_result_t Result = enumerate(Drivers, {}, Api.zeDriverGet))
    return explain(Result, "list the Level Zero drivers");
  Chooser Choice(Selected);
  for (ze_driver_handle_t Driver : Drivers)
    if (ze_result_t Result = Choice.visitDriver(Driver))
      return explain(Result, "list the GPUs");
  if (Choice.seen() == 0)
    return explainAbsence();
  checkHierarchy();
  if (Selected.empty())
    return fail(FERRY_NOT_FOUND, "ONEAPI_DEVICE_SELECTOR leaves out all %u of level_zero",
                Choice.seen());
  for (Gpu &Each : Selected)
    if (ferry_status Status = Each.inquire())
      return Status;
  return FERRY_OK;
}

} // namespace ferry::plugins::ze
