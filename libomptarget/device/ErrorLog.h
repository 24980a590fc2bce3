/// \file
/// Prints what a GPU's code writes to standard error.
#ifndef FERRY_LIBOMPTARGET_DEVICE_ERRORLOG_H
#define FERRY_LIBOMPTARGET_DEVICE_ERRORLOG_H

#include "abi/ErrorLog.h"

#include "llvm/Support/Error.h"

#include <atomic>
#include <mutex>

namespace ferry {

class Device;

/// One for each device, which all its images share. Any thread may print.
class ErrorLog {
public:
  /// The first call allocates the log, which lasts as long as the device is open. Not thread-safe.
  llvm::Expected<abi::ErrorLog *> open(Device &Owner);
  /// Prints the messages that are complete.
  void print() {
    if (Log.load(std::memory_order_acquire)) [[unlikely]]
      printAll();
  }

private:
  void printAll();

  std::mutex Mutex;
  std::atomic<abi::ErrorLog *> Log = nullptr;
  uint32_t LossesReported = 0;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEVICE_ERRORLOG_H
