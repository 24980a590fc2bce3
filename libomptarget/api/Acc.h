/// \file
/// What OpenACC's routines and directives share. Routine names the caller, for the message with
/// which each of these stops the program on a bad argument.
#ifndef FERRY_API_ACC_H
#define FERRY_API_ACC_H

#include "libomptarget/deferred/Lanes.h"
#include "libomptarget/process/DefaultDevice.h"
#include "libomptarget/process/Process.h"

#include <openacc.h>

namespace ferry::acc {

inline constexpr int InitialDevice = -1; ///< The host, to OpenMP.

[[noreturn]] inline void refuse(const char *Routine, const llvm::Twine &Why) {
  fail(nullptr, Routine, makeError(Why));
}

/// For a Site of abi/OpenAccAbi.h.
inline clang::Location placeOfSite(const char *Site) { return {{}, Site + std::strlen(Site) + 1}; }

/// OpenMP's number for the current device, which may be the host.
int currentDevice(const char *Routine);

/// OpenMP's number for the device that has this number among those of the current type.
int siblingDevice(const char *Routine, int Number);

/// The queue that a value of `async` stands for.
int resolveQueue(const char *Routine, int Queue);
/// Empty if the work of a resolved queue must be done before the call returns.
std::optional<lanes::Lane> laneFor(int Device, int Queue);
/// As lanes::post, and has later regions without `async` come after the change.
void enqueue(lanes::Lane On, std::function<void()> Work, const lanes::Change &Does);
bool mayHavePendingChanges();
/// From now on each region without `async` begins with `prepare`.
void alwaysPrepare();
void prepare();

/// These wait for Ferry's work and for the program's on the queue's stream. Device is OpenMP's
/// number.
void awaitQueue(const char *Routine, int Device, int Queue);
void awaitAllQueues(const char *Routine, int Device);
/// Has the current device's Queue wait for one queue of a device, or for all.
void orderQueues(const char *Routine, int Device, std::optional<int> Awaited, int Queue);

/// Drops the references that OpenACC has made on a device that has started.
void dropData(const char *Routine, int Device);

} // namespace ferry::acc

#endif // FERRY_API_ACC_H
