/// \file
/// OpenACC's data routines.
#include "libomptarget/api/AccCall.h"
#include "libomptarget/api/Exports.h"

using namespace ferry;
using namespace ferry::acc;

namespace {

enum class Direction : uint8_t { Up, Down, Within };

void copy(const Call &Made, Direction Way, void *To, void *From, size_t Bytes) {
  Made.submit({}, [=](const Call &Now) {
    Now.copy(To, Way == Direction::Down ? InitialDevice : Now.device(), From,
             Way == Direction::Up ? InitialDevice : Now.device(), Bytes);
  });
}

void copyAcross(const char *Routine, void *To, void *From, size_t Bytes, int ToNumber,
                int FromNumber, int Queue) {
  const Call Source(Routine, Queue, siblingDevice(Routine, FromNumber));
  const Call Sink(Routine, acc_async_sync, siblingDevice(Routine, ToNumber));
  if (Bytes == 0)
    return;
  void *There = Sink.settled().require(To, Bytes);
  Source.submit({.Ranges = {HostRange::of(From, Bytes)}}, [=](const Call &Now) {
    Now.copy(There, Sink.device(), Now.require(From, Bytes), Now.device(), Bytes);
  });
}

void *enter(const Call &Now, const char *Routine, void *Host, size_t Bytes, int Flags) {
  Now.submit(abi::AccEnter, oneRange(Routine, Host, Bytes, Flags));
  return Bytes ? Now.find(Host, Bytes) : nullptr;
}

} // namespace

void acc::dropData(const char *Routine, int Device) {
  Call(Routine, acc_async_sync, Device).dropAll();
}

// Each of these defines a routine and its _async form.
#define FERRY_ASYNC_FORM(Name, Action, Flags)                                                      \
  void Name##_async(void *Host, size_t Bytes, int Queue) {                                         \
    Call(__func__, Queue).submit(Action, oneRange(__func__, Host, Bytes, Flags));                  \
  }
// NOLINTBEGIN(bugprone-macro-parentheses): it is a definition.
#define FERRY_ENTRY_ROUTINE(Name, Flags)                                                           \
  void *Name(void *Host, size_t Bytes) {                                                           \
    return enter(Call(__func__, acc_async_sync), __func__, Host, Bytes, Flags);                    \
  }                                                                                                \
  FERRY_ASYNC_FORM(Name, abi::AccEnter, Flags)
// NOLINTEND(bugprone-macro-parentheses)
#define FERRY_RANGE_ROUTINE(Name, Action, Flags)                                                   \
  void Name(void *Host, size_t Bytes) {                                                            \
    Call(__func__, acc_async_sync).submit(Action, oneRange(__func__, Host, Bytes, Flags));         \
  }                                                                                                \
  FERRY_ASYNC_FORM(Name, Action, Flags)
#define FERRY_COPY_ROUTINE(Name, Way)                                                              \
  void Name(void *To, void *From, size_t Bytes) {                                                  \
    copy(Call(__func__, acc_async_sync), Way, To, From, Bytes);                                    \
  }                                                                                                \
  void Name##_async(void *To, void *From, size_t Bytes, int Queue) {                               \
    copy(Call(__func__, Queue), Way, To, From, Bytes);                                             \
  }
#define FERRY_POINTER_ROUTINE(Name, Action, Flags)                                                 \
  void Name(void **Pointer) {                                                                      \
    Call(__func__, acc_async_sync).submit(Action, {{__func__, Flags, Pointer}});                   \
  }                                                                                                \
  void Name##_async(void **Pointer, int Queue) {                                                   \
    Call(__func__, Queue).submit(Action, {{__func__, Flags, Pointer}});                            \
  }

FERRY_ENTRY_ROUTINE(acc_copyin, abi::AccIn)
FERRY_ENTRY_ROUTINE(acc_create, 0)
FERRY_RANGE_ROUTINE(acc_copyout, abi::AccExit, abi::AccOut)
FERRY_RANGE_ROUTINE(acc_copyout_finalize, abi::AccExit, abi::AccOut | abi::AccFinal)
FERRY_RANGE_ROUTINE(acc_delete, abi::AccExit, 0)
FERRY_RANGE_ROUTINE(acc_delete_finalize, abi::AccExit, abi::AccFinal)
FERRY_RANGE_ROUTINE(acc_update_device, abi::AccUpdate, abi::AccIn | abi::AccMustBePresent)
FERRY_RANGE_ROUTINE(acc_update_self, abi::AccUpdate, abi::AccOut | abi::AccMustBePresent)
FERRY_COPY_ROUTINE(acc_memcpy_to_device, Direction::Up)
FERRY_COPY_ROUTINE(acc_memcpy_from_device, Direction::Down)
FERRY_COPY_ROUTINE(acc_memcpy_device, Direction::Within)
FERRY_POINTER_ROUTINE(acc_attach, abi::AccEnter, abi::AccPointerOnly)
FERRY_POINTER_ROUTINE(acc_detach, abi::AccExit, abi::AccPointerOnly)
FERRY_POINTER_ROUTINE(acc_detach_finalize, abi::AccExit, abi::AccPointerOnly | abi::AccFinal)

void acc_memcpy_d2d(void *To, void *From, size_t Bytes, int ToNumber, int FromNumber) {
  copyAcross(__func__, To, From, Bytes, ToNumber, FromNumber, acc_async_sync);
}
void acc_memcpy_d2d_async(void *To, void *From, size_t Bytes, int ToNumber, int FromNumber,
                          int Queue) {
  copyAcross(__func__, To, From, Bytes, ToNumber, FromNumber, Queue);
}

void *acc_pcopyin(void *Host, size_t Bytes) { return acc_copyin(Host, Bytes); }
void *acc_present_or_copyin(void *Host, size_t Bytes) { return acc_copyin(Host, Bytes); }
void *acc_pcreate(void *Host, size_t Bytes) { return acc_create(Host, Bytes); }
void *acc_present_or_create(void *Host, size_t Bytes) { return acc_create(Host, Bytes); }

void *acc_malloc(size_t Bytes) {
  const int Number = currentDevice(__func__);
  const RoutineScope Within(FERRY_THIS_ROUTINE);
  return omp_target_alloc(Bytes, Number);
}

// The pool may hand the block on at once, so no stream may still be using it.
void acc_free(void *OnDevice) {
  const int Number = currentDevice(__func__);
  awaitAllQueues(__func__, Number);
  const RoutineScope Within(FERRY_THIS_ROUTINE);
  omp_target_free(OnDevice, Number);
}

void *acc_deviceptr(void *Host) {
  return Call(__func__, acc_async_sync).settled(HostRange::of(Host, 1)).find(Host, 0);
}
void *acc_hostptr(void *OnDevice) {
  return Call(__func__, acc_async_sync).settled().findHost(OnDevice);
}

int acc_is_present(void *Host, size_t Bytes) {
  return Call(__func__, acc_async_sync).settled(HostRange::of(Host, Bytes + 1)).find(Host, Bytes) !=
         nullptr;
}

void acc_map_data(void *Host, void *OnDevice, size_t Bytes) {
  Call(__func__, acc_async_sync).settled().map(Host, OnDevice, Bytes);
}

void acc_unmap_data(void *Host) { Call(__func__, acc_async_sync).settled().unmap(Host); }
