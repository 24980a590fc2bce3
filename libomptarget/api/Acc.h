/// \file
/// What OpenACC's routines share. Routine names the caller, for the message with which each of
/// these stops the program on a bad argument.
#ifndef FERRY_API_ACC_H
#define FERRY_API_ACC_H

#include "libomptarget/process/DefaultDevice.h"
#include "libomptarget/process/Process.h"

#include <openacc.h>

namespace ferry::acc {

inline constexpr int InitialDevice = -1; ///< The host, to OpenMP.

[[noreturn]] inline void refuse(const char *Routine, const llvm::Twine &Why) {
  fail(nullptr, Routine, makeError(Why));
}

/// OpenMP's number for the current device, which may be the host.
int currentDevice(const char *Routine);

/// OpenMP's number for the device that has this number among those of the current type.
int siblingDevice(const char *Routine, int Number);

/// Waits for what the program has put on a queue's stream. Device is OpenMP's number.
void awaitQueue(const char *Routine, int Device, int Queue);
void awaitAllQueues(const char *Routine, int Device);

/// Drops the references that OpenACC's routines have made on a device that has started.
void dropData(const char *Routine, int Device);

} // namespace ferry::acc

#endif // FERRY_API_ACC_H
