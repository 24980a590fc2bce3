/// \file
/// OpenACC's routines that count, choose and describe devices. OpenACC numbers devices within each
/// type; everything named Device here is OpenMP's number.
#include "libomptarget/api/Acc.h"
#include "libomptarget/deferred/LibompCalls.h"
#include "libomptarget/process/Export.h"
#include "libomptarget/process/Libomp.h"
#include "libomptarget/runtime/DeviceChoice.h"
#include "libomptarget/support/Activity.h"

#include "llvm/ADT/STLExtras.h"

using namespace ferry;
using namespace ferry::acc;

namespace {

/// The number that the thread last chose within each type.
thread_local std::array<std::optional<int>, acc_device_cpu + 1> ChosenNumbers;

/// OpenACC's device belongs to the thread, but OpenMP's default to a task, which may have ended.
thread_local std::optional<int> ChosenDevice;

void setDefaultDevice(int Device) {
  static const auto InLibomp = FERRY_IN_LIBOMP(omp_set_default_device);
  InLibomp(Device);
}

/// Also makes it OpenMP's again.
int defaultDevice() {
  if (ChosenDevice)
    setDefaultDevice(*ChosenDevice);
  return omp_get_default_device();
}

acc_device_t typeOfDevice(int Device) {
  const DeviceList &List = runtime().devices();
  if (Device < 0 || Device >= List.size())
    return acc_device_host;
  switch (typeOf(List.Devices[Device]->hardware().plugin())) {
  case DeviceType::Nvidia:
    return acc_device_nvidia;
  case DeviceType::Intel:
    return acc_device_intel;
  default:
    return acc_device_cpu;
  }
}

/// Turns the names that stand for another type into that type.
acc_device_t resolve(acc_device_t Type) {
  if (Type == acc_device_default)
    return typeOfDevice(runtime().devices().FirstDefault);
  return Type == acc_device_current ? acc_get_device_type() : Type;
}

std::vector<int> devicesOf(acc_device_t Type) {
  Type = resolve(Type);
  const int Host = runtime().devices().size();
  std::vector<int> Devices;
  for (int Device = 0; Device <= Host; ++Device)
    if (Type == acc_device_not_host ? Device < Host : Type == typeOfDevice(Device))
      Devices.push_back(Device);
  return Devices;
}

std::string listTypes() {
  std::string Names;
  for (const auto &[Type, Name] : {std::pair{acc_device_nvidia, "acc_device_nvidia, "},
                                   {acc_device_intel, "acc_device_intel, "},
                                   {acc_device_cpu, "acc_device_cpu, "}})
    if (!devicesOf(Type).empty())
      Names += Name;
  return Names + "acc_device_host";
}

int findDevice(const char *Routine, int Number, acc_device_t Type) {
  const std::vector<int> Devices = devicesOf(Type);
  if (Devices.empty())
    refuse(Routine,
           "no device of that type can run the program; the types here are " + listTypes());
  if (Number < 0 || Number >= std::ssize(Devices))
    refuse(Routine, "there is no device " + llvm::Twine(Number) + " of that type; " +
                        describeChoices(Devices.size()));
  return Devices[Number];
}

std::optional<int> numberWithin(acc_device_t Type, int Device) {
  const std::vector<int> Devices = devicesOf(Type);
  const auto Found = llvm::find(Devices, Device);
  return Found == Devices.end() ? std::nullopt : std::optional<int>(Found - Devices.begin());
}

int firstNumber(acc_device_t Type) {
  return numberWithin(Type, runtime().devices().FirstDefault).value_or(0);
}

void choose(const char *Routine, int Number, acc_device_t Type) {
  const int Device = findDevice(Routine, Number, Type);
  for (const int Each : {defaultDevice(), Device})
    ChosenNumbers[typeOfDevice(Each)] = numberWithin(typeOfDevice(Each), Each);
  setDefaultDevice(*(ChosenDevice = Device));
  if (omp_get_level() > 0)
    alwaysPrepare();
}

/// The number that choosing the type would give.
int currentNumber(acc_device_t Type) {
  if (const std::optional<int> Number = numberWithin(Type, defaultDevice()))
    return *Number;
  const size_t Slot = resolve(Type);
  if (Slot < ChosenNumbers.size())
    if (const std::optional<int> Number = ChosenNumbers[Slot])
      return *Number;
  return firstNumber(Type);
}

/// Null for the host. Starts no device.
const Device *hardwareOf(int Device) {
  const DeviceList &List = runtime().devices();
  return Device < List.size() ? &List.Devices[Device]->hardware() : nullptr;
}

/// What OpenMP's constructs have mapped stays, since they may still count on it.
void shutDown(const char *Routine, int Device) {
  awaitAllQueues(Routine, Device);
  const AtWork Busy;
  if (const DeviceList &List = runtime().devices();
      Device < List.size() && List.Devices[Device]->hardware().isStarted()) {
    dropData(Routine, Device);
    List.Devices[Device]->hardware().trim();
  }
}

size_t freeMemoryOf(const char *Routine, int Number) {
  const AtWork Busy;
  OffloadDevice *Found = deviceForRoutine(Routine, Number);
  Device *Hardware = Found ? &Found->hardware() : nullptr;
  size_t Bytes = 0;
  if (!Hardware || !Hardware->plugin()->freeMemory)
    return Bytes;
  Hardware->trim();
  if (llvm::Error Err = Hardware->check(Hardware->plugin()->freeMemory(Hardware->handle(), &Bytes)))
    fail(nullptr, Routine, std::move(Err));
  return Bytes;
}

} // namespace

FERRY_EXPORT void omp_set_default_device(int Device) {
  ChosenDevice.reset();
  setDefaultDevice(Device);
}

int acc::currentDevice(const char *Routine) {
  const DeviceList &List = runtime().devices();
  const int Device = defaultDevice();
  if (Device == InitialDevice || List.Policy == OffloadPolicy::Disabled)
    return List.size();
  if (Device < 0 || Device > List.size())
    refuse(Routine, "the default device, " + llvm::Twine(Device) + ", does not exist; " +
                        describeChoices(List.size()));
  return Device;
}

int acc::siblingDevice(const char *Routine, int Number) {
  return findDevice(Routine, Number, acc_device_current);
}

int acc_get_num_devices(acc_device_t Type) { return static_cast<int>(devicesOf(Type).size()); }

acc_device_t acc_get_device_type() { return typeOfDevice(currentDevice(__func__)); }

void acc_set_device_type(acc_device_t Type) { choose(__func__, currentNumber(Type), Type); }

int acc_get_device_num(acc_device_t Type) {
  return devicesOf(Type).empty() ? -1 : currentNumber(Type);
}

// Type 0 asks for the number in every type, of which only the current one is in use.
void acc_set_device_num(int Number, acc_device_t Type) {
  if (Type == acc_device_none)
    Type = acc_device_current;
  choose(__func__, Number < 0 ? firstNumber(Type) : Number, Type);
}

size_t acc_get_property(int Number, acc_device_t Type, acc_device_property_t Property) {
  const int Found = findDevice(__func__, Number, Type);
  if (Property == acc_property_free_memory)
    return freeMemoryOf(__func__, Found);
  const Device *Hardware = hardwareOf(Found);
  if (Property == acc_property_shared_memory_support)
    return !Hardware || Hardware->plugin().sharesHostMemory(Hardware->index());
  return Hardware && Property == acc_property_memory ? Hardware->info().MemoryBytes : 0;
}

const char *acc_get_property_string(int Number, acc_device_t Type, acc_device_property_t Property) {
  const Device *Hardware = hardwareOf(findDevice(__func__, Number, Type));
  if (Property == acc_property_name)
    return Hardware ? Hardware->info().Name : "host";
  if (Hardware && Property == acc_property_vendor)
    return Hardware->info().Vendor;
  return Hardware && Property == acc_property_driver ? Hardware->info().DriverVersion : nullptr;
}

// Only the device in use starts: a rank that shares a node must leave the others' GPUs alone.
void acc_init(acc_device_t Type) {
  choose(__func__, currentNumber(Type), Type);
  deviceForRoutine(__func__, currentDevice(__func__));
}

void acc_init_device(int Number, acc_device_t Type) {
  deviceForRoutine(__func__, findDevice(__func__, Number, Type));
}

void acc_shutdown(acc_device_t Type) {
  for (const int Device : devicesOf(Type))
    shutDown(__func__, Device);
}

void acc_shutdown_device(int Number, acc_device_t Type) {
  shutDown(__func__, findDevice(__func__, Number, Type));
}
