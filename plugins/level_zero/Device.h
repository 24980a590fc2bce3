/// \file
/// A started GPU, and its memory.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_DEVICE_H
#define FERRY_PLUGINS_LEVEL_ZERO_DEVICE_H

#include "plugins/level_zero/Clock.h"
#include "plugins/level_zero/Marks.h"

/// Any thread may use it.
struct ferry_device {
  /// One for all of a driver's GPUs, so that they share host memory and can read each other's.
  using SharedContext = std::shared_ptr<std::remove_pointer_t<ze_context_handle_t>>;

  /// Target must outlive the device. All who open one GPU share a device, until the last closes it.
  static ferry_status open(const ferry::plugins::ze::Gpu &Target, int32_t Index,
                           ferry_device **Out);
  ferry_status close();
  ferry_device(const ferry::plugins::ze::Gpu &Target, int32_t Index, SharedContext Context);
  ~ferry_device();

  ferry_status allocate(ferry_memory_kind Kind, size_t Size, void **Address) const;
  ferry_status release(void *Address) const;
  /// The type of the driver's block that holds the whole range, if this device can use that block.
  ze_memory_type_t typeOfHolder(const void *Address, size_t Size) const;
  bool reaches(const ferry_device &Peer) const;

  /// The word of host memory in which kernels leave an abi::SpirvFault.
  ferry_status faultWord(uint32_t *&Word);
  bool hasFaulted() const;
  /// FERRY_KERNEL_FAULT if a kernel has left one.
  ferry_status checkFault() const;

  const ferry::plugins::ze::Gpu &Target;
  const int32_t Index;
  const SharedContext Context;
  ferry::plugins::ze::MarkPool PlainMarks;
  ferry::plugins::ze::MarkPool TimedMarks;
  ferry::plugins::ze::Clock Time;

private:
  uint32_t Users = 0;
  std::atomic<uint32_t *> Fault = nullptr;
};

#endif // FERRY_PLUGINS_LEVEL_ZERO_DEVICE_H
