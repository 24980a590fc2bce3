/// \file
/// Points the exported functions at a fresh Runtime over a MockGpu.
#ifndef FERRY_TEST_HOST_HOSTFIXTURE_H
#define FERRY_TEST_HOST_HOSTFIXTURE_H

#include "libomptarget/process/Process.h"
#include "test/unit/host/FakeProgram.h"
#include "test/unit/host/MockGpu.h"

#include <gtest/gtest.h>

#include <list>

namespace ferry::test {

class HostFixture : public testing::Test {
protected:
  HostFixture() { substituteRuntime(&Offload); }
  ~HostFixture() override {
    Libraries.clear();
    substituteRuntime(nullptr);
  }

  /// Registers a library with one kernel, and returns the region's id.
  const void *kernel(KernelBody Body, const std::optional<abi::KernelTraits> &Traits = LoopTraits) {
    std::string Name = "__omp_offloading_1_2_main_l" + std::to_string(Gpu.Kernels.size() + 1);
    Gpu.Kernels[Name] = std::move(Body);
    const void *Region = Libraries.emplace_back().addKernel(Name, Traits);
    Libraries.back().open();
    return Region;
  }

  OffloadDevice &device() { return *deviceForRoutine("test", 0); }
  size_t mappings() { return device().data().table().size(); }
  static bool isPresent(const void *Address) { return omp_target_is_present(Address, 0); }
  /// The mock's memory can be read in place.
  template <typename T> static T &onDevice(T &Object) {
    return *static_cast<T *>(omp_get_mapped_ptr(&Object, 0));
  }
  void resetCounts() { Gpu.Uploads = Gpu.Downloads = Gpu.Waits = 0; }

  MockGpu Gpu;
  /// Both are read on the first use of a device.
  Settings Options;
  OffloadPolicy Policy = OffloadPolicy::Default;
  std::function<int32_t()> DefaultDevice = [] { return 0; };
  Runtime Offload{{.LoadPlugin = [](llvm::StringRef Name) -> llvm::Expected<Plugin> {
                     if (Name == "cuda")
                       return Plugin::fromTable(MockGpu::table());
                     return makeError(ErrorKind::NotFound, "no CPU plugin");
                   },
                   .ReadSettings = [this] { return Options; },
                   .ReadPolicy = [this] { return Policy; },
                   .ReadDefaultDevice = [this] { return DefaultDevice(); }}};
  std::list<FakeLibrary> Libraries;
};

/// Runs a test with several sets of tricks turned off. Results must not depend on them.
class WithAndWithoutTricks : public HostFixture, public testing::WithParamInterface<uint64_t> {
protected:
  WithAndWithoutTricks() { Options.DisabledTricks = GetParam(); }
};

#define FERRY_FOR_ALL_TRICKS(Suite)                                                                \
  INSTANTIATE_TEST_SUITE_P(Disabled, Suite,                                                        \
                           testing::Values(0, Settings::bitOf(Trick::Parcels),                     \
                                           Settings::bitOf(Trick::Packing), UINT64_MAX))

#define EXPECT_STOPS(Statement, Pattern)                                                           \
  EXPECT_EXIT(Statement, testing::ExitedWithCode(1), "^ferry: error: " Pattern)

} // namespace ferry::test

#endif // FERRY_TEST_HOST_HOSTFIXTURE_H
