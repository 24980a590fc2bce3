#include "plugins/level_zero/Loader.h"

#include "base/Failure.h"

#include <dlfcn.h>

namespace ferry::plugins::ze {

LoaderFunctions Api;

namespace {

/// Returns the name of a function that Library lacks, or null.
const char *findFunctions(void *Library) {
  const char *Missing = nullptr;
  auto Find = [&]<typename Function>(Function &Slot, const char *Name) {
    Slot = reinterpret_cast<Function>(dlsym(Library, Name));
    if (!Slot)
      Missing = Name;
  };
#define FERRY_FIND(Name) Find(Api.Name, #Name);
  FERRY_LEVEL_ZERO_FUNCTIONS(FERRY_FIND)
#undef FERRY_FIND
  return Missing;
}

const char *causeOf(ze_result_t Result) {
  switch (Result) {
  case ZE_RESULT_ERROR_UNINITIALIZED:
    return "the driver is not running";
  case ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS:
    return "permission is denied; join the group that owns /dev/dri/renderD*";
  case ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE:
    return "a part of the driver is missing; install Intel's graphics compiler";
  case ZE_RESULT_ERROR_UNSUPPORTED_FEATURE:
  case ZE_RESULT_ERROR_UNSUPPORTED_VERSION:
    return "the driver does not support that; install a newer one";
  case ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION:
    return "its teams are too large for this GPU; ask for fewer threads";
  case ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX:
  case ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE:
    return "its arguments do not fit its parameters; compile the program again";
  case ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED:
    return "the image uses a function or variable that it does not define";
  default:
    return "the driver refused";
  }
}

} // namespace

ferry_status openLoader() {
  void *Library = dlopen("libze_loader.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return fail(FERRY_NOT_FOUND,
                "the Level Zero loader cannot be opened (%s); install it, as Debian's libze1 does",
                dlerror());
  if (const char *Missing = findFunctions(Library))
    return fail(FERRY_UNSUPPORTED, "the Level Zero loader has no %s; install a newer one", Missing);

  ze_result_t Result = Api.zeInit(ZE_INIT_FLAG_GPU_ONLY);
  if (Result == ZE_RESULT_ERROR_UNINITIALIZED)
    return explainAbsence();
  return check(Result, "start Level Zero");
}

ferry_status explainAbsence() {
  return fail(FERRY_NOT_FOUND, "no Level Zero driver finds a GPU; check that Intel's driver is "
                               "installed, and that ZE_AFFINITY_MASK leaves a device");
}

ferry_status explain(ze_result_t Result, const char *Action) {
  switch (Result) {
  case ZE_RESULT_ERROR_DEVICE_LOST:
  case ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET:
    // A fault surfaces in whichever call comes next, so naming that call would mislead.
    return fail(FERRY_KERNEL_FAULT,
                "the device is lost, as it is when a kernel uses an illegal address or outlasts "
                "the driver's time limit; check the map clauses, and see what dmesg says");
  case ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY:
    return fail(FERRY_OUT_OF_MEMORY, "cannot %s: the GPU is out of memory; map less data at a time",
                Action);
  case ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY:
    return fail(FERRY_OUT_OF_MEMORY, "cannot %s: the driver is out of host memory; free some",
                Action);
  default:
    return fail(FERRY_FAILED, "cannot %s: %s (Level Zero error %#x)", Action, causeOf(Result),
                static_cast<unsigned>(Result));
  }
}

} // namespace ferry::plugins::ze
