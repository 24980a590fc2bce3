/// \file
/// Follows each piece of data through the run, and notes the copies and allocations that achieved
/// nothing. It works as events arrive, so its counts do not depend on what the timeline keeps.
#ifndef FERRY_PROFILE_DATAWATCH_H
#define FERRY_PROFILE_DATAWATCH_H

#include "libomptarget/profile/Totals.h"

#include <optional>

namespace ferry::profile {

class DataWatch {
public:
  /// Scalars and other items up to this size are left alone: they travel with a launch for free.
  static constexpr uint64_t LargestIgnored = 64;
  /// With more addresses than this the watch starts afresh. It then misses some symptoms, but
  /// invents none.
  static constexpr size_t MostAddresses = 40000;

  explicit DataWatch(Totals &Sums) : Sums(Sums) {}

  /// Row is where Event was counted.
  void observe(const trace::Event &Event, const TotalRecord &Row);
  /// Notes what no kernel came after. Only for a program that ran to its end.
  void finish();
  bool hasForgotten() const { return HasForgotten; }

private:
  using Device = const trace::DeviceFacts *;

  /// An allocation or upload that is wasted unless the device uses it.
  struct Investment {
    const TotalRecord *Row = nullptr;
    uint64_t UsesBefore = 0;
    uint64_t Bytes = 0;
    Nanoseconds Time = 0;
  };
  /// An address on a device.
  struct Place {
    Investment Allocation, Upload;
  };
  /// A range of the host, as one device knows it. All that omp_target_alloc gives is at address 0.
  struct Object {
    bool WasFreed = false;
    uint32_t StagedMoves = 0;
    SymptomRecord *Repeat = nullptr; ///< While it is mapped again.
    std::optional<uint64_t> Sent, Fetched;
  };
  struct DeviceUse {
    uint64_t Count = 0;  ///< Of kernels and copies on the device, any of which may read anything.
    bool IsLent = false; ///< Code that Ferry does not see has been given addresses.
  };

  void allocate(const trace::Event &Event, const TotalRecord &Row);
  void release(const trace::Event &Event);
  void transfer(const trace::Event &Event, const TotalRecord &Row);
  void compareContents(const trace::Event &Event, const TotalRecord &Row, Object &Data);
  Investment invest(const trace::Event &Event, const TotalRecord &Row);
  void settle(Device Where, const Investment &Spent, Symptom IfUnused);
  void forgetIfFull();

  Totals &Sums;
  llvm::DenseMap<Device, DeviceUse> Uses;
  llvm::DenseMap<std::pair<Device, uintptr_t>, Place> Places;
  llvm::DenseMap<std::tuple<Device, uintptr_t, uint64_t>, Object> Objects;
  bool HasForgotten = false;
};

} // namespace ferry::profile

#endif // FERRY_PROFILE_DATAWATCH_H
