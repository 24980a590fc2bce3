/// \file
/// An image that is loaded on a device, and its kernels. Any thread may use either.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_MODULE_H
#define FERRY_PLUGINS_LEVEL_ZERO_MODULE_H

#include "plugins/level_zero/Build.h"

#include <array>
#include <map>

struct ferry_kernel {
  explicit ferry_kernel(ferry_module &Module) : Module(Module) {}
  ~ferry_kernel();
  ferry_status open(const char *Name);

  uint32_t maxThreads() const;
  uint32_t residentTeams(uint32_t Threads) const;
  ferry_kernel_info describe() const;
  ferry_status launch(ferry_queue &Queue, const ferry_launch &Launch);

private:
  ze_result_t configure(const ferry_launch &Launch);

  ferry_module &Module;
  ferry::plugins::ze::Owned<ze_kernel_handle_t,
                            &ferry::plugins::ze::LoaderFunctions::zeKernelDestroy>
      Handle;
  ze_kernel_properties_t Facts{ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};

  /// The driver keeps a launch's arguments and team size in the kernel until it is appended.
  std::mutex Lock;
  std::array<uint32_t, 3> TeamSize{};
};

struct ferry_module {
  explicit ferry_module(ferry_device &Device) : Device(Device) {}
  ferry_status load(const void *Bytes, size_t Size);

  ferry_status findGlobal(const char *Name, void **Address, size_t *Size) const;
  ferry_status findKernel(const char *Name, ferry_kernel **Kernel);

  ferry_device &Device;
  ferry::plugins::ze::ModuleHandle Handle;
  bool Prints = false;

private:
  ferry_status connectFaultWord();

  std::mutex Lock; ///< Guards Kernels.
  std::map<std::string, ferry_kernel> Kernels;
};

#endif // FERRY_PLUGINS_LEVEL_ZERO_MODULE_H
