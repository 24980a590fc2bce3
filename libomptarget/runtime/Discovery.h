/// \file
/// Decides which devices a program gets, and which image each one runs. Starts no device.
#ifndef FERRY_RUNTIME_DISCOVERY_H
#define FERRY_RUNTIME_DISCOVERY_H

#include "libomptarget/plugin/Plugin.h"
#include "libomptarget/runtime/Registry.h"
#include "libomptarget/support/Settings.h"

#include <functional>

namespace ferry {

/// Answers as Plugin::load does.
using PluginLoader = std::function<llvm::Expected<Plugin>(llvm::StringRef Name)>;

struct DeviceOffer {
  Plugin Driver;
  int32_t Index;
  ferry_device_info Info;
};

/// Why a plugin has no device to offer, where that is no fault.
struct Absence {
  std::string Plugin; ///< In capitals.
  std::string Why;
};

struct Discovery {
  std::vector<DeviceOffer> Devices;  ///< In OpenMP's order.
  std::vector<std::string> Problems; ///< Why something that is there is not offered.
  std::vector<Absence> Absences;
  std::string WhyEmpty; ///< Set if there is no device.
};

/// Offers the GPUs that can run some library, or all GPUs if there is no library. CPU devices
/// follow: as many as FERRY_CPU_DEVICES says, or else one if it is needed and can run some library.
/// Settings may then leave some out, or reorder them, as docs/devices.md describes.
Discovery discoverDevices(const PluginLoader &Load, llvm::ArrayRef<LibraryRef> Libraries,
                          const Settings &Options);

/// A set of bits. If discoverDevices has found devices and no problems, one more library changes
/// its answer only by a demand that no other makes.
uint64_t demandsOf(const Library &Code);

/// The devices that a program would get if it had an image for each.
Discovery surveyDevices(const PluginLoader &Load, const Settings &Options);

/// The library's best image for a device. ErrorKind::Unsupported says why none will do.
llvm::Expected<llvm::StringRef> chooseImage(const Plugin &Driver, int32_t Index,
                                            const Library &Code);

} // namespace ferry

#endif // FERRY_RUNTIME_DISCOVERY_H
