/// \file
/// The calls that stand for OpenACC's directives.
#include "libomptarget/api/AccCall.h"

#include "llvm/ADT/StringSwitch.h"

#include <cstdlib>

using namespace ferry;
using namespace ferry::acc;

#pragma GCC visibility push(default)
extern "C" {
FERRY_ACC_CALLS
}
#pragma GCC visibility pop

namespace {

/// A data region from its beginning to its end.
struct OpenRegion {
  Call Began;
  Sections Held;
  std::vector<HostRange> Ranges = rangesOf(Held);
  std::atomic<bool> HasMapped = false;
};

acc_device_t typeNamed(llvm::StringRef Name) {
  return llvm::StringSwitch<acc_device_t>(Name)
      .EndsWithLower("nvidia", acc_device_nvidia)
      .CaseLower("radeon", acc_device_radeon)
      .CaseLower("host", acc_device_host)
      .CaseLower("multicore",
                 acc_get_num_devices(acc_device_cpu) ? acc_device_cpu : acc_device_host)
      .CaseLower("default", acc_device_default)
      .Default(acc_device_current);
}

} // namespace

void __ferry_acc_prepare() { prepare(); }

void __ferry_acc_defer(const char *Site, int Queue, int MayDefer) {
  const int Device = currentDevice(Site);
  const std::optional<lanes::Lane> On = MayDefer && deviceForRoutine(Site, Device)
                                            ? laneFor(Device, resolveQueue(Site, Queue))
                                            : std::nullopt;
  if (!On) {
    awaitQueue(Site, Device, Queue);
    prepare();
  }
  lanes::NextTask = {On};
}

void *__ferry_acc_begin(const char *Site, int Queue, int Count, ...) {
  va_list Arguments;
  va_start(Arguments, Count);
  const auto Region =
      std::make_shared<OpenRegion>(Call::at(Site, Queue), readSections(Site, Count, Arguments));
  va_end(Arguments);
  Region->Began.submit(
      {lanes::Change::Maps, Region->Ranges},
      [Region](const Call &Now) { Region->HasMapped = Now.enter(Region->Held, Count::Structured); },
      isBrief(Region->Held));
  return new std::shared_ptr(Region);
}

void __ferry_acc_end(void **Handle) {
  const std::unique_ptr<std::shared_ptr<OpenRegion>> Owner{
      static_cast<std::shared_ptr<OpenRegion> *>(*Handle)};
  if (!Owner)
    return;
  const std::shared_ptr<OpenRegion> &Region = *Owner;
  if (Region->HasMapped)
    Region->Began.beforeUnmapping();
  Region->Began.submit({lanes::Change::Unmaps, Region->Ranges}, [Region](const Call &Now) {
    Now.exit(std::move(Region->Held), Count::Structured);
  });
}

void __ferry_acc_move(const char *Site, int Action, int Queue, int Count, ...) {
  va_list Arguments;
  va_start(Arguments, Count);
  Sections All = readSections(Site, Count, Arguments);
  va_end(Arguments);
  Call::at(Site, Queue).submit(static_cast<abi::AccMove>(Action), std::move(All));
}

void __ferry_acc_wait(const char *Site, int Device, int Queue, int Count, ...) {
  Device = Device == abi::AccNoNumber ? currentDevice(Site) : siblingDevice(Site, Device);
  if (Count == 0)
    orderQueues(Site, Device, std::nullopt, Queue);
  va_list Arguments;
  va_start(Arguments, Count);
  for (int Index = 0; Index < Count; ++Index)
    orderQueues(Site, Device, va_arg(Arguments, int), Queue);
  va_end(Arguments);
}

void __ferry_acc_control(const char *, int Action, const char *TypeName, int Number) {
  if (Action == abi::AccChooseQueue)
    return acc_set_default_async(Number);
  const acc_device_t Type = typeNamed(TypeName);
  const bool HasNumber = Number != abi::AccNoNumber;
  if (Action == abi::AccChoose)
    HasNumber ? acc_set_device_num(Number, Type) : acc_set_device_type(Type);
  else if (acc_get_num_devices(Type) == 0) // A program may name each type that it knows of.
    return;
  else if (Action == abi::AccInit)
    HasNumber ? acc_init_device(Number, Type) : acc_init(Type);
  else
    HasNumber ? acc_shutdown_device(Number, Type) : acc_shutdown(Type);
}

void __ferry_acc_read(const char *Site, int Queue, void *To, const void *Host, long Bytes) {
  const Call Now = Call::at(Site, Queue);
  const void *Copy = __ferry_acc_holds(Host) ? Now.settled().find(Host, Bytes) : nullptr;
  if (Copy && Copy != Host)
    Now.copy(To, InitialDevice, Copy, Now.device(), Bytes);
  else
    std::memcpy(To, Host, Bytes);
}

int __ferry_acc_holds(const void *Host) {
  const Call Now("an OpenACC region", acc_async_sync);
  // In this order, no change is missed that ends meanwhile.
  return (mayHavePendingChanges() &&
          !lanes::pendingChanges(Now.device(), HostRange::of(Host, 1)).empty()) ||
         Now.find(Host, 1);
}

int __ferry_acc_apart(const void *One, const void *Other) {
  const Call Now("an OpenACC region", acc_async_sync);
  const auto First = Now.settled(HostRange::of(One, 1)).mappingOf(HostRange::of(One, 0));
  const auto Second = Now.settled(HostRange::of(Other, 1)).mappingOf(HostRange::of(Other, 0));
  if (!First || !Second) // What is absent is about to get storage of its own.
    return First || Second;
  return !HostRange{First->Device, First->toDevice(First->End)}.overlaps(
      {Second->Device, Second->toDevice(Second->End)});
}

void *__ferry_acc_duplicate(const void *Host, long Bytes) {
  return Bytes > 0 ? std::memcpy(llvm::safe_malloc(Bytes), Host, Bytes) : nullptr;
}

void __ferry_acc_discard(void **Duplicate) { std::free(*Duplicate); }
