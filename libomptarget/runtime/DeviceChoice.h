/// \file
/// The settings that order a program's devices and choose its default one: see docs/devices.md.
#ifndef FERRY_RUNTIME_DEVICECHOICE_H
#define FERRY_RUNTIME_DEVICECHOICE_H

#include "libomptarget/runtime/Discovery.h"

namespace ferry {

/// OpenACC's types of device, in the order of ACC_DEVICE_TYPE's words.
enum class DeviceType : uint8_t { Any, Nvidia, Intel, Cpu, Host };

DeviceType typeOf(const Plugin &Driver);

/// Applies OMP_AVAILABLE_DEVICES. A bad value gets one warning, and is ignored.
void keepAvailableDevices(std::vector<DeviceOffer> &Offers);

/// Whether a setting names the CPU device, which is then offered beside the GPUs.
bool settingsAskForCpu();

/// OMP_DEFAULT_DEVICE, if it is a number.
std::optional<int32_t> plainDefaultDevice();

/// Whether chooseDefaultDevice may have an answer. Opens no driver.
bool settingsChooseDefault();

/// The number of the default device, which may be the host's, or nothing where libomp's own reading
/// of OMP_DEFAULT_DEVICE stands. An error lists the valid choices.
llvm::Expected<std::optional<int32_t>> chooseDefaultDevice(llvm::ArrayRef<DeviceOffer> Offers);

/// "the only choice is 0", "the choices are 0 to 3" or "there is no such device at all".
std::string describeChoices(size_t Count);

} // namespace ferry

#endif // FERRY_RUNTIME_DEVICECHOICE_H
