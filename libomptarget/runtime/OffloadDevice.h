/// \file
/// A device as OpenMP sees it: the hardware, the data mapped to it, and the code loaded on it.
#ifndef FERRY_RUNTIME_OFFLOADDEVICE_H
#define FERRY_RUNTIME_OFFLOADDEVICE_H

#include "libomptarget/launch/Module.h"
#include "libomptarget/mapping/DataEnvironment.h"
#include "libomptarget/runtime/Discovery.h"

#include <list>

namespace ferry {

/// Any thread may call any function. Its mutex comes after the loader's lock, and before the
/// mapping table's.
class OffloadDevice {
public:
  OffloadDevice(const DeviceOffer &Offer, const abi::DeviceEnvironment &Environment,
                const Settings &Options, const Registry &Libraries);

  Device &hardware() { return Hardware; }
  DataEnvironment &data() { return Data; }
  /// Whether the program requires unified shared memory, and has it here. Valid after prepare.
  bool isUnified() const { return IsUnified.load(std::memory_order_relaxed); }
  /// The device's name for omp_get_uid_from_device, which lasts as long as it does.
  llvm::Expected<const char *> uid();

  /// Starts the device and makes every registered `declare target` variable present. Cheap when
  /// there is nothing to do. ErrorKind::Unsupported means that the device cannot start, and that
  /// nothing was ever mapped to it.
  llvm::Error prepare() {
    if (PreparedFor.load(std::memory_order_acquire) == Libraries.generation()) [[likely]]
      return llvm::Error::success();
    return catchUp();
  }

  /// Prepares the device and loads every library. The construct that needs one reports a failure.
  void loadAll();

  /// Loads the region's library if need be. The kernel lasts until that library is unloaded.
  /// ErrorKind::Unsupported means that the device has no code for the region.
  llvm::Expected<const Kernel *> findKernel(const void *RegionId);

  /// In a forked child: makes prepare fail for this reason, which lasts for ever. The child's
  /// destructors may still let go of their data, if MayFinish.
  void disown(const char *Why, bool MayFinish);

  /// Runs the destructors of the library's device globals, which stay usable as the host's do.
  llvm::Error finalize(const clang::Descriptor &Source);
  /// Removes the library's code and variables.
  void unload(const clang::Descriptor &Source);

private:
  struct LoadedLibrary {
    LibraryRef Code;
    std::unique_ptr<Module> Image;
    std::vector<uintptr_t> Variables; ///< The host addresses of those that it added to Data.
  };

  llvm::Error exclusively(llvm::function_ref<llvm::Error()> Work);
  llvm::Error catchUp();
  llvm::Error startAndAddVariables();
  bool isQuickToLoad(const Library &Code) const;
  llvm::Expected<Module &> moduleFor(const LibraryRef &Code);
  llvm::Error addVariables(LoadedLibrary &Into);
  llvm::Error pointAtHost(void *OnDevice, const Variable &StandIn);
  std::list<LoadedLibrary>::iterator findLoaded(const clang::Descriptor &Source);

  Device Hardware;
  DataEnvironment Data{Hardware};
  const abi::DeviceEnvironment Environment;
  const Registry &Libraries;
  std::atomic<uint64_t> PreparedFor = 0;
  std::atomic<bool> IsUnified = false;
  const char *WhyDisowned = nullptr;
  bool MayFinish = false;

  std::mutex Mutex; ///< Guards all that follows.
  std::string StartFailure;
  std::string Uid; ///< Empty until it is asked for.
  DeviceHeap Heap{Hardware};
  std::list<LoadedLibrary> Loaded;
};

} // namespace ferry

#endif // FERRY_RUNTIME_OFFLOADDEVICE_H
