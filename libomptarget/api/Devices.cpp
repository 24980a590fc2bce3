/// \file
/// OpenMP's routines that name devices and pause them. None starts a device.
#include "libomptarget/api/Exports.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/support/Activity.h"

#include "llvm/ADT/StringRef.h"

using namespace ferry;

extern "C" int __kmpc_pause_resource(int Kind);

namespace {

constexpr int InitialDevice = -1;
constexpr int InvalidDevice = -2;
constexpr int AllDevices = -11; ///< What libomp passes for omp_pause_resource_all.
constexpr int SoftPause = 1, HardPause = 2;
constexpr int Failure = 1;

/// Null if there is no such device.
const char *uidOf(const char *Routine, const DeviceList &List, int Number) {
  if (Number == List.size() || Number == InitialDevice)
    return "HOST";
  if (Number < 0 || Number > List.size())
    return nullptr;
  llvm::Expected<const char *> Uid = List.Devices[Number]->uid();
  if (!Uid)
    fail(nullptr, Routine, Uid.takeError());
  return *Uid;
}

bool isPause(int Kind) { return Kind == SoftPause || Kind == HardPause; }

void pauseKnownDevices() {
  const AtWork Busy;
  for (const std::unique_ptr<OffloadDevice> &Each : runtime().knownDevices())
    Each->hardware().trim();
}

/// libomp's hard pause races with any other thread that has used it, as a device's and the
/// workers have. OpenMP lets it keep what a soft one does.
int pauseHost() { return __kmpc_pause_resource(SoftPause); }

} // namespace

FERRY_EXPORT const char *omp_get_uid_from_device(int Device) {
  return uidOf(__func__, runtime().devices(), Device);
}

FERRY_EXPORT int omp_get_device_from_uid(const char *Uid) {
  const DeviceList &List = runtime().devices();
  for (int Number = 0; Uid && Number <= List.size(); ++Number)
    if (llvm::StringRef(Uid) == uidOf(__func__, List, Number))
      return Number;
  return InvalidDevice;
}

// A device keeps through a hard pause all that it must through a soft one, as OpenMP allows.
FERRY_EXPORT int omp_pause_resource(int Kind, int Device) {
  if (!isPause(Kind))
    return Failure;
  const DeviceList &List = runtime().devices();
  if (Device == List.size() || Device == InitialDevice)
    return pauseHost();
  if (Device < 0 || Device > List.size())
    return Failure;
  const AtWork Busy;
  List.Devices[Device]->hardware().trim();
  return 0;
}

FERRY_EXPORT int omp_pause_resource_all(int Kind) {
  if (!isPause(Kind))
    return Failure;
  pauseKnownDevices();
  return pauseHost();
}

// libomp forwards to this, where it comes first in the link order.
FERRY_EXPORT int tgt_pause_resource(int Kind, int Device) {
  if (Device != AllDevices)
    return omp_pause_resource(Kind, Device);
  pauseKnownDevices();
  return 0;
}
