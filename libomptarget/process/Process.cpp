#include "libomptarget/process/Process.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/process/DefaultDevice.h"
#include "libomptarget/process/Tracing.h"
#include "libomptarget/support/Messages.h"

#include <pthread.h>

// libomp owns these two settings.
extern "C" int omp_get_default_device();
extern "C" int __kmpc_get_target_offload();

namespace ferry {
namespace {

constexpr int64_t DefaultDevice = -1;
constexpr int64_t InitialDevice = -1;

constinit Runtime *Substituted = nullptr;

llvm::Error rangeError(const DeviceList &List, int64_t Number) {
  std::string Valid = List.size() == 0 ? "there is no device, and 0 is the host"
                      : List.size() == 1
                          ? "the only device is 0, and 1 is the host"
                          : "the devices are 0 to " + std::to_string(List.size() - 1) + ", and " +
                                std::to_string(List.size()) + " is the host";
  return makeError("device number " + llvm::Twine(Number) + " is out of range: " + Valid);
}

/// Null is the host, which also stands in for a device that cannot start, if it may.
llvm::Expected<OffloadDevice *> select(const DeviceList &List, int64_t Number) {
  if (Number < 0 || Number >= List.size()) [[unlikely]] {
    if (Number == List.size() || Number == InitialDevice || List.Policy == OffloadPolicy::Disabled)
      return nullptr;
    return rangeError(List, Number);
  }
  OffloadDevice &Chosen = *List.Devices[Number];
  llvm::Error Err = Chosen.prepare();
  if (!Err) [[likely]]
    return &Chosen;
  if (List.Policy == OffloadPolicy::Mandatory || !hasKind(Err, ErrorKind::Unsupported))
    return Err;
  warnOnce(llvm::toString(std::move(Err)) + "; its work runs on the host");
  return nullptr;
}

Runtime &ownRuntime() {
  static Runtime &Own = *new Runtime(
      {.LoadPlugin = Plugin::load,
       .ReadSettings = settings,
       .ReadPolicy = [] { return static_cast<OffloadPolicy>(__kmpc_get_target_offload()); },
       .ReadDefaultDevice = omp_get_default_device,
       .MoveDefaultDevice = moveDefaultDevice,
       .StartTracing = startTracing});
  return Own;
}

[[gnu::constructor]] void watchForks() {
  ownRuntime();
  pthread_atfork(nullptr, nullptr, [] { ownRuntime().adaptToFork(); });
}

} // namespace

Runtime &runtime() { return Substituted ? *Substituted : ownRuntime(); }

void substituteRuntime(Runtime *Substitute) { Substituted = Substitute; }

OffloadDevice *deviceForConstruct(const clang::Location *Where, int64_t Number) {
  const DeviceList &List = runtime().devices();
  if (List.size() == 0 && List.Policy == OffloadPolicy::Mandatory) [[unlikely]]
    fail(Where, "offload is mandatory, but there is no device", makeError(List.WhyEmpty));
  if (List.OwesNotice && List.OwesNotice.exchange(false)) [[unlikely]]
    warnOnce("the program has GPU code, but runs on the host: " + List.WhyEmpty +
             ". If that is what you want, set OMP_TARGET_OFFLOAD=disabled");
  bool IsDefault = Number == DefaultDevice;
  llvm::Expected<OffloadDevice *> Chosen =
      select(List, IsDefault ? omp_get_default_device() : Number);
  if (!Chosen) [[unlikely]]
    fail(Where,
         IsDefault ? "cannot offload to the default device (OMP_DEFAULT_DEVICE)" : "cannot offload",
         Chosen.takeError());
  return *Chosen;
}

std::optional<std::string> whyNoDevice(int64_t Number) {
  const DeviceList &List = runtime().devices();
  if (List.size() == 0)
    return List.WhyEmpty;
  if (Number == DefaultDevice)
    Number = omp_get_default_device();
  if (Number < 0 || Number >= List.size())
    return std::nullopt;
  return llvm::toString(List.Devices[Number]->prepare());
}

OffloadDevice *deviceForRoutine(const char *Routine, int64_t Number) {
  llvm::Expected<OffloadDevice *> Chosen = select(runtime().devices(), Number);
  if (!Chosen) [[unlikely]]
    fail(nullptr, Routine, Chosen.takeError());
  return *Chosen;
}

void fail(const clang::Location *Where, const llvm::Twine &Doing, llvm::Error Cause) {
  fatal(inTermsAt(Where, llvm::toString(withContext(std::move(Cause),
                                                    asPrefix(describeLocation(Where)) + Doing))));
}

} // namespace ferry
