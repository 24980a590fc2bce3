#include "plugins/level_zero/Clock.h"

#include "base/Clock.h"

#include <algorithm>

namespace ferry::plugins::ze {
namespace {

constexpr uint64_t Second = 1'000'000'000;

} // namespace

ze_result_t Clock::synchronize() {
  uint64_t Before = monotonicNanoseconds();
  // The clocks drift apart by some microseconds in a second.
  if (HostNanoseconds && Before - HostNanoseconds < Second)
    return ZE_RESULT_SUCCESS;
  uint64_t OfAnotherClock = 0; // The driver reads CLOCK_MONOTONIC_RAW.
  if (ze_result_t Result =
          Api.zeDeviceGetGlobalTimestamps(Target.Handle, &OfAnotherClock, &DeviceTicks))
    return Result;
  HostNanoseconds = Before + (monotonicNanoseconds() - Before) / 2;
  return ZE_RESULT_SUCCESS;
}

ze_result_t Clock::convert(const ze_kernel_timestamp_data_t &Ticks, uint64_t &Begin,
                           uint64_t &End) {
  std::lock_guard Guard(Lock);
  if (ze_result_t Result = synchronize())
    return Result;
  const ze_device_properties_t &Facts = Target.General;
  uint32_t Unused =
      64 - std::clamp(std::min(Facts.kernelTimestampValidBits, Facts.timestampValidBits), 1U, 64U);
  double Tick = double{Second} / static_cast<double>(Facts.timerResolution);
  int64_t SinceReading = static_cast<int64_t>((Ticks.kernelEnd - DeviceTicks) << Unused) >> Unused;
  uint64_t Length = (Ticks.kernelEnd - Ticks.kernelStart) << Unused >> Unused;
  End = HostNanoseconds + static_cast<int64_t>(static_cast<double>(SinceReading) * Tick);
  Begin = End - static_cast<uint64_t>(static_cast<double>(Length) * Tick);
  return ZE_RESULT_SUCCESS;
}

} // namespace ferry::plugins::ze
