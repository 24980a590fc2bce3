/// \file
/// The process's offload state: registered libraries and the list of devices.
#ifndef FERRY_RUNTIME_RUNTIME_H
#define FERRY_RUNTIME_RUNTIME_H

#include "libomptarget/runtime/OffloadDevice.h"
#include "libomptarget/runtime/Workspace.h"

namespace ferry {

/// OMP_TARGET_OFFLOAD, numbered as libomp reports it.
enum class OffloadPolicy : int { Disabled, Default, Mandatory };

struct DeviceList {
  OffloadPolicy Policy = OffloadPolicy::Default;
  std::vector<std::unique_ptr<OffloadDevice>> Devices;
  std::string WhyEmpty;
  /// Whether GPU code has no device, and nothing has said so yet.
  mutable std::atomic<bool> OwesNotice = false;
  std::atomic<uint64_t> Generation = 0; ///< The registry's, at the last search with this result.
  pid_t Process = 0;                    ///< The one that made it.
  int32_t FirstDefault = 0;             ///< The default device, as settings give it.

  /// Also the number of the host.
  int32_t size() const { return static_cast<int32_t>(Devices.size()); }
};

/// Any thread may call any function. Locks are taken in this order: the loader's, libomp's,
/// discovery's, a device's, its checker's, its mapping table's, the registry's.
class Runtime {
public:
  /// The world outside, none of which is consulted before the first use of a device, unless
  /// settings choose the default device.
  struct Host {
    PluginLoader LoadPlugin;
    std::function<Settings()> ReadSettings;
    std::function<OffloadPolicy()> ReadPolicy;
    std::function<int32_t()> ReadDefaultDevice;
    /// Changes the default device from the first number to the second, except where the program
    /// has chosen another. If empty, settings do not choose the default device.
    std::function<void(int32_t, int32_t)> MoveDefaultDevice;
    /// Called before each search for devices, with no lock held. May be empty.
    std::function<void()> StartTracing;
  };

  explicit Runtime(Host Outside) : Outside(std::move(Outside)) {}

  void registerLibrary(const clang::Descriptor &Source);
  llvm::Error unregisterLibrary(const clang::Descriptor &Source);

  /// Made on first use, and fixed from when it has a device. Until then, each new library is given
  /// a chance to find one.
  const DeviceList &devices() {
    const DeviceList *Known = Current.load(std::memory_order_acquire);
    if (Known && (Known->size() > 0 || Known->Generation == Libraries.generation())) [[likely]]
      return *Known;
    return discover();
  }

  /// The devices that this process has found so far. Opens no driver.
  llvm::ArrayRef<std::unique_ptr<OffloadDevice>> knownDevices() const;

  /// As OffloadDevice::findKernel, but after the first time it takes no lock.
  llvm::Expected<const Kernel *> findKernel(OffloadDevice &Target, const void *RegionId,
                                            Workspace &Space);
  /// Empty if no library holds the region.
  llvm::StringRef kernelName(const void *RegionId) const;
  /// For messages.
  std::string describeRegion(const void *RegionId) const;

  /// Changes when a library is registered or unregistered.
  uint64_t generation() const { return Libraries.generation(); }

  /// For a forked child to call at once. It keeps the CPU devices, and GPUs that have not started.
  /// If another thread was at work in the parent, any use of a device stops the child.
  void adaptToFork();
  bool wasForkedMidWork() const { return WasForkedMidWork; }
  /// For the end of the process: from now on, any other thread is silenced, and sleeps if it
  /// asks for a device.
  void shutOutOtherThreads();
  void admitOtherThreads() { IsShut = false; }

private:
  const DeviceList &discover();
  void populate(DeviceList &Into);
  void anticipateDefaultDevice(const Library &Added);
  void moveDefaultDevice(std::optional<int32_t> Number);

  const Host Outside;
  Registry Libraries;
  std::atomic<const DeviceList *> Current = nullptr;
  std::atomic<int32_t> ChosenDefault = 0; ///< What settings have made the default device so far.
  /// The demands with which that choice is final. Empty while any new library might change it.
  /// Only registration uses it, which the loader does for one library at a time.
  std::optional<uint64_t> SettledFor;
  std::atomic<bool> IsShut = false;
  bool WasForkedMidWork = false; ///< If so, any lock may be held for ever.
  std::mutex DiscoveryMutex;
  std::list<DeviceList> Lists; ///< Other threads may still be reading the earlier, empty ones.
};

} // namespace ferry

#endif // FERRY_RUNTIME_RUNTIME_H
