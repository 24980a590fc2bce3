/// \file
/// A private copy of a CPU image, which is a shared object.
#ifndef FERRY_PLUGINS_CPU_MODULE_H
#define FERRY_PLUGINS_CPU_MODULE_H

#include "base/ElfView.h"
#include "base/File.h"
#include "plugins/cpu/Call.h"
#include "plugins/cpu/Faults.h"

#include <map>

struct ferry_kernel {
  ferry::plugins::cpu::AnyFunction Entry;
  ferry_module *Module;
};

/// Loading runs the image's constructors, and destruction its destructors, on the calling thread.
struct ferry_module {
public:
  explicit ferry_module(ferry::plugins::cpu::Health &Device) : Device(Device) {}
  ~ferry_module();
  ferry_module(const ferry_module &) = delete;
  ferry_module &operator=(const ferry_module &) = delete;

  /// FERRY_UNSUPPORTED, with the reason, unless Image is a shared object for this processor.
  static ferry_status check(const void *Image, size_t Size);

  /// Call once. Image outlives the module.
  ferry_status load(const void *Image, size_t Size);
  ferry_status findGlobal(const char *Name, void **Address, size_t *Size) const;
  ferry_status findKernel(const char *Name, ferry_kernel **Kernel);

  /// Sets what omp_get_device_num answers in this copy.
  void setDeviceNumber(int32_t Number) { DeviceNumber = Number; }
  bool isLost() const { return Device.isLost(); }

private:
  using ElfView = ferry::ElfView;

  ferry_status openCopy(std::string_view Image);
  ferry_status redirectImports(const ElfView &Image);
  void *deviceNumberFunction();
  void indexSymbols(const ElfView &Image);

  ferry::plugins::cpu::Health &Device;
  ferry::File Copy;
  void *Library = nullptr;
  char *Base = nullptr;
  std::optional<ferry::plugins::cpu::CodeRange> Code;
  std::map<std::string_view, std::span<char>> Globals;
  std::map<std::string_view, ferry_kernel> Kernels;

  std::atomic<int32_t> DeviceNumber = 0;
  ffi_cif ClosureInterface = {.abi = FFI_DEFAULT_ABI};
  ffi_closure *Closure = nullptr;
  void *ClosureEntry = nullptr;
};

#endif // FERRY_PLUGINS_CPU_MODULE_H
