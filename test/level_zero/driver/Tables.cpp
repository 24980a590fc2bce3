/// \file
/// The functions through which the loader asks for the driver's tables.
#include "test/level_zero/driver/Driver.h"

namespace ferry::test::ze {
namespace {

const ze_dditable_t &tables() {
  static const ze_dditable_t Tables = [] {
    ze_dditable_t Filled{};
    for (auto *Add : {addHardware, addMemory, addModules, addEvents, addCommands})
      Add(Filled);
    return Filled;
  }();
  return Tables;
}

} // namespace

FaultPlan &plannedFailures() {
  static FaultPlan &Plan = *new FaultPlan("ZE_TEST_FAIL", ZE_RESULT_ERROR_UNKNOWN);
  return Plan;
}

} // namespace ferry::test::ze

#define ZE_TABLE(Group)                                                                            \
  ze_result_t zeGet##Group##ProcAddrTable(ze_api_version_t,                                        \
                                          decltype(ze_dditable_t::Group) *Into) {                  \
    *Into = ferry::test::ze::tables().Group;                                                       \
    return ZE_RESULT_SUCCESS;                                                                      \
  }

// Older loaders refuse a driver that lacks any table of the tools' and the system's APIs.
#define EMPTY_TABLE(Prefix, Group)                                                                 \
  extern "C" ZE_DLLEXPORT ze_result_t Prefix##Get##Group##ProcAddrTable(ze_api_version_t,          \
                                                                        void *) {                  \
    return ZE_RESULT_SUCCESS;                                                                      \
  }

// clang-format off
ZE_TABLE(Global) ZE_TABLE(Driver) ZE_TABLE(Device) ZE_TABLE(DeviceExp) ZE_TABLE(Context)
ZE_TABLE(CommandQueue) ZE_TABLE(CommandList) ZE_TABLE(Image) ZE_TABLE(ImageExp) ZE_TABLE(Fence)
ZE_TABLE(EventPool) ZE_TABLE(Event) ZE_TABLE(EventExp) ZE_TABLE(Module) ZE_TABLE(ModuleBuildLog)
ZE_TABLE(Kernel) ZE_TABLE(KernelExp) ZE_TABLE(Sampler) ZE_TABLE(PhysicalMem) ZE_TABLE(Mem)
ZE_TABLE(VirtualMem) ZE_TABLE(FabricVertexExp) ZE_TABLE(FabricEdgeExp)

EMPTY_TABLE(zes, Driver) EMPTY_TABLE(zes, Device) EMPTY_TABLE(zes, Scheduler)
EMPTY_TABLE(zes, PerformanceFactor) EMPTY_TABLE(zes, Power) EMPTY_TABLE(zes, Frequency)
EMPTY_TABLE(zes, Engine) EMPTY_TABLE(zes, Standby) EMPTY_TABLE(zes, Firmware)
EMPTY_TABLE(zes, Memory) EMPTY_TABLE(zes, FabricPort) EMPTY_TABLE(zes, Temperature)
EMPTY_TABLE(zes, Psu) EMPTY_TABLE(zes, Fan) EMPTY_TABLE(zes, Led) EMPTY_TABLE(zes, Ras)
EMPTY_TABLE(zes, Diagnostics)

EMPTY_TABLE(zet, Device) EMPTY_TABLE(zet, Context) EMPTY_TABLE(zet, CommandList)
EMPTY_TABLE(zet, Module) EMPTY_TABLE(zet, Kernel) EMPTY_TABLE(zet, MetricGroup)
EMPTY_TABLE(zet, MetricGroupExp) EMPTY_TABLE(zet, Metric) EMPTY_TABLE(zet, MetricStreamer)
EMPTY_TABLE(zet, MetricQueryPool) EMPTY_TABLE(zet, MetricQuery) EMPTY_TABLE(zet, TracerExp)
EMPTY_TABLE(zet, Debug)
    // clang-format on
