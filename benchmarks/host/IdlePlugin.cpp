#include "benchmarks/host/IdlePlugin.h"

#include <atomic>
#include <cstdlib>
#include <tuple>

namespace ferry {
namespace {

constexpr size_t Alignment = 256;

ferry_status allocate(ferry_device *, ferry_memory_kind Kind, size_t Size, void **Address) {
  static std::atomic<uintptr_t> Next = uintptr_t{1} << 56;
  Size = (Size + Alignment - 1) / Alignment * Alignment;
  *Address = Kind == FERRY_MEMORY_DEVICE ? reinterpret_cast<void *>(Next.fetch_add(Size))
                                         : std::aligned_alloc(Alignment, Size);
  return FERRY_OK;
}

ferry_status release(ferry_device *, ferry_memory_kind Kind, void *Address) {
  if (Kind != FERRY_MEMORY_DEVICE)
    std::free(Address);
  return FERRY_OK;
}

ferry_status describe(int32_t, ferry_device_info *Info) {
  *Info = {Info->Size, FERRY_DEVICE_GPU, "Idle", "sm_90", 80ULL << 30, 132, 32, 1024, INT32_MAX};
  return FERRY_OK;
}

template <typename... Arguments> ferry_status ignore(Arguments...) { return FERRY_OK; }

/// Answers through the last parameter, with a handle or a number that is not zero.
template <auto Value, typename... Arguments> ferry_status answer(Arguments... Given) {
  auto *Result = std::get<sizeof...(Given) - 1>(std::tuple(Given...));
  *Result = (std::remove_pointer_t<decltype(Result)>)Value;
  return FERRY_OK;
}

} // namespace

const ferry_plugin &idlePlugin() {
  constexpr uintptr_t Handle = 8;
  static const ferry_plugin Table{.Size = sizeof(ferry_plugin),
                                  .Version = FERRY_PLUGIN_VERSION,
                                  .Name = "IDLE",
                                  .lastError = [] { return "the idle plugin cannot do this"; },
                                  .discover = answer<1>,
                                  .describe = describe,
                                  .rateImage = answer<1>,
                                  .openDevice = answer<Handle>,
                                  .closeDevice = ignore,
                                  .loadImage = answer<Handle>,
                                  .unloadImage = ignore,
                                  .findGlobal = [](auto...) { return FERRY_NOT_FOUND; },
                                  .findKernel = answer<Handle>,
                                  .maxThreads = answer<1024>,
                                  .residentTeams = answer<1056>,
                                  .allocate = allocate,
                                  .release = release,
                                  .pin = [](auto...) { return FERRY_UNSUPPORTED; },
                                  .unpin = ignore,
                                  .createQueue = answer<Handle>,
                                  .destroyQueue = ignore,
                                  .copy = ignore,
                                  .fill = ignore,
                                  .launch = ignore,
                                  .wait = ignore,
                                  .poll = ignore,
                                  .createEvent = answer<Handle>,
                                  .destroyEvent = ignore,
                                  .recordEvent = ignore,
                                  .queueAfter = ignore,
                                  .waitEvent = ignore,
                                  .createTimer = answer<Handle>,
                                  .destroyTimer = ignore,
                                  .timeNext = ignore,
                                  .readTimer = answer<1000>};
  return Table;
}

} // namespace ferry
