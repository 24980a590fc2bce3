#include "plugins/cuda/Driver.h"

#include "base/Failure.h"

#include <dlfcn.h>
#include <filesystem>

namespace ferry::plugins::cuda {

DriverFunctions Driver;

constexpr int OldestDriver = 12000;

template <typename Function> static bool bind(void *Library, const char *Name, Function &Slot) {
  Slot = reinterpret_cast<Function>(dlsym(Library, Name));
  return Slot != nullptr;
}

static ferry_status lacks(const char *Name) {
  return fail(FERRY_FAILED, "libcuda.so.1 lacks %s; reinstall the NVIDIA driver", Name);
}

static ferry_status checkVersion(void *Library) {
  decltype(&cuDriverGetVersion) GetVersion = nullptr;
  if (!bind(Library, "cuDriverGetVersion", GetVersion))
    return lacks("cuDriverGetVersion");
  CUresult Result = GetVersion(&Driver.Version);
  if (Result == CUDA_ERROR_STUB_LIBRARY)
    return fail(FERRY_NOT_FOUND, "libcuda.so.1 is the toolkit's stub, not a driver");
  if (Result != CUDA_SUCCESS)
    return fail(FERRY_FAILED,
                "the NVIDIA driver does not tell its version (error %d); reinstall it", Result);
  if (Driver.Version < OldestDriver)
    return fail(FERRY_UNSUPPORTED,
                "the NVIDIA driver is too old: it supports CUDA %d.%d, and Ferry needs 12.0; "
                "update the driver to release 525 or later",
                Driver.Version / 1000, Driver.Version % 1000 / 10);
  return FERRY_OK;
}

ferry_status openDriver() {
  void *Library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!Library)
    return fail(FERRY_NOT_FOUND, "no NVIDIA driver: %s", dlerror());
  if (ferry_status Status = checkVersion(Library))
    return Status;
#define FERRY_BIND(Name)                                                                           \
  if (!bind(Library, #Name, Driver.Name))                                                          \
    return lacks(#Name);
  FERRY_CUDA_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
  // From CUDA 12.8 on. The older function takes 3 microseconds, as it also looks for failed work.
  if (decltype(Driver.cuEventElapsedTime) Newer; bind(Library, "cuEventElapsedTime_v2", Newer))
    Driver.cuEventElapsedTime = Newer;

  CUresult Result = Driver.cuInit(0);
  if (Result == CUDA_ERROR_NO_DEVICE || Result == CUDA_ERROR_STUB_LIBRARY)
    return fail(FERRY_NOT_FOUND, "the NVIDIA driver sees no GPU");
  return check(Result, "start the NVIDIA driver");
}

// No driver call tells the release, but the library's file is named after it.
std::string driverRelease() {
  constexpr std::string_view Stem = "libcuda.so.";
  std::string Cuda = "CUDA " + std::to_string(Driver.Version / 1000) + "." +
                     std::to_string(Driver.Version % 1000 / 10);
  Dl_info Library{};
  if (!dladdr(reinterpret_cast<void *>(Driver.cuInit), &Library))
    return Cuda;
  std::error_code Ignored;
  std::string File = std::filesystem::canonical(Library.dli_fname, Ignored).filename();
  if (!File.starts_with(Stem) || File.find('.', Stem.size()) == std::string::npos)
    return Cuda;
  return File.substr(Stem.size()) + " (" + Cuda + ")";
}

/// Null unless Result reports a kernel's fault.
static const char *faultCause(CUresult Result) {
  constexpr int Contained = 226, TensorMemoryLeak = 721; // CUDA 12.0 has no names for these.
  switch (static_cast<int>(Result)) {
  case CUDA_ERROR_ILLEGAL_ADDRESS:
    return "a kernel accessed an illegal address; check its array bounds and that all it points "
           "to is mapped, or raise LIBOMPTARGET_STACK_SIZE if it recurses";
  case CUDA_ERROR_MISALIGNED_ADDRESS:
    return "a kernel accessed a misaligned address; check its pointer casts";
  case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    return "a kernel used an address in the wrong kind of memory, as an atomic operation on a "
           "thread's own variable does";
  case CUDA_ERROR_ASSERT:
    return "an assertion failed in a kernel";
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
    return "a kernel had a stack overflow; raise LIBOMPTARGET_STACK_SIZE";
  case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    return "a kernel ran a trap or an illegal instruction";
  case CUDA_ERROR_INVALID_PC:
    return "a kernel jumped to an illegal address; check its function pointers and virtual calls";
  case CUDA_ERROR_LAUNCH_FAILED:
    return "a kernel ran a trap, aborted or crashed; if it recurses, raise LIBOMPTARGET_STACK_SIZE";
  case CUDA_ERROR_LAUNCH_TIMEOUT:
    return "a kernel ran longer than a GPU with a display allows; shorten it or use another GPU";
  case CUDA_ERROR_ECC_UNCORRECTABLE:
    return "the GPU's memory had an uncorrectable error; check it with nvidia-smi";
  case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    return "the MPS server has ended this program's use of the GPU";
  case CUDA_ERROR_NVLINK_UNCORRECTABLE:
  case CUDA_ERROR_EXTERNAL_DEVICE:
  case Contained:
    return "another device, or the link to it, has failed; check it with nvidia-smi";
  case TensorMemoryLeak:
    return "a kernel ended without freeing its tensor memory";
  default:
    return nullptr;
  }
}

static const char *remedy(CUresult Result) {
  switch (Result) {
  case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
  case CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE:
    return "; libcuda.so.1 does not match the kernel's NVIDIA module: reboot after an update, or "
           "reinstall the driver";
  case CUDA_ERROR_INVALID_IMAGE:
  case CUDA_ERROR_NO_BINARY_FOR_GPU:
  case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
    return "; update the NVIDIA driver, or compile with a CUDA toolkit that it supports";
  case CUDA_ERROR_JIT_COMPILER_NOT_FOUND:
  case CUDA_ERROR_JIT_COMPILATION_DISABLED:
    return "; the driver needs libnvidia-ptxjitcompiler, and CUDA_DISABLE_PTX_JIT unset; or "
           "compile for this GPU, with the flag that 'ferry info' shows";
  case CUDA_ERROR_CONTEXT_IS_DESTROYED:
    return "; the program has reset the GPU, as with cudaDeviceReset, and with it all mapped data: "
           "do that only after the last OpenMP construct";
  case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
    return "; lower thread_limit";
  case CUDA_ERROR_DEVICE_UNAVAILABLE:
    return "; another process may hold the GPU exclusively: see nvidia-smi";
  default:
    return "";
  }
}

static ferry_status statusOf(CUresult Result) {
  switch (Result) {
  case CUDA_ERROR_OUT_OF_MEMORY:
    return FERRY_OUT_OF_MEMORY;
  case CUDA_ERROR_NOT_SUPPORTED:
    return FERRY_UNSUPPORTED;
  default:
    return FERRY_FAILED;
  }
}

ferry_status explain(CUresult Result, const char *Action) {
  const char *Name = nullptr;
  const char *Text = nullptr;
  if (Driver.cuGetErrorName(Result, &Name) || Driver.cuGetErrorString(Result, &Text))
    return fail(statusOf(Result), "cannot %s: CUDA error %d", Action, Result);
  // A fault surfaces in whichever call comes next, so naming that call would mislead.
  if (const char *Cause = faultCause(Result))
    return fail(FERRY_KERNEL_FAULT, "%s (%s)", Cause, Name);
  return fail(statusOf(Result), "cannot %s: %s (%s)%s", Action, Text, Name, remedy(Result));
}

ferry_status checkRelease(CUresult Result, const char *Action) {
  bool IsGone = Result == CUDA_ERROR_DEINITIALIZED || Result == CUDA_ERROR_NOT_INITIALIZED ||
                Result == CUDA_ERROR_CONTEXT_IS_DESTROYED || faultCause(Result);
  return IsGone ? FERRY_OK : check(Result, Action);
}

} // namespace ferry::plugins::cuda
