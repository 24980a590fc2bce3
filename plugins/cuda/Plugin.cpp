/// \file
/// The plugin table for NVIDIA GPUs.
#include "ferry/plugin.h"
#include "plugins/common/Failure.h"
#include "plugins/cuda/Cubin.h"
#include "plugins/cuda/Driver.h"
#include "plugins/cuda/Waiting.h"

#include <atomic>
#include <bit>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <string>

using namespace ferry::plugins;
using namespace ferry::plugins::cuda;

struct ferry_device {
  int32_t Index = 0;
  CUdevice Handle = 0;
  Context Primary;
  std::mutex Lock;                ///< Guards Peers.
  std::map<CUdevice, bool> Peers; ///< Whether each GPU that has been tried is in reach.
};

struct ferry_kernel {
  CUfunction Handle = nullptr;
  ferry_module *Module = nullptr;
  /// The dynamic shared memory that the driver has been told to allow. Raised under Module->Lock.
  std::atomic<uint32_t> SharedBytes = 0;
};

struct ferry_module {
  CUmodule Handle = nullptr;
  ferry_device *Device = nullptr;
  bool Prints = false;
  std::mutex Lock; ///< Guards Kernels.
  std::map<CUfunction, ferry_kernel> Kernels;
};

/// Aligned so that the queues of two threads share no cache line.
struct alignas(64) ferry_queue {
  CUstream Handle = nullptr;
  Context Primary;
  int32_t DeviceIndex = 0;
  bool IsExposed = false; ///< The program may have added work at any time.
  bool HasWork = false;
  bool MayHavePrinted = false;
  Forecast Work;
};

struct ferry_event {
  CUevent Handle = nullptr;
  Context Primary;
};

namespace {

CUdeviceptr toDevice(const void *Address) { return reinterpret_cast<CUdeviceptr>(Address); }

void *toPointer(CUdeviceptr Address) { return reinterpret_cast<void *>(Address); }

/// Calls a driver function with Primary current.
template <typename Function, typename... Types>
CUresult call(const Context &Primary, Function Callee, Types... Arguments) {
  return Primary.run([&] { return Callee(Arguments...); });
}

/// Hands Object to the caller if the driver made its handle.
template <typename Type>
ferry_status publish(CUresult Result, const char *Action, std::unique_ptr<Type> &Object,
                     Type **Out) {
  if (Result == CUDA_SUCCESS)
    *Out = Object.release();
  return check(Result, Action);
}

// Devices

/// Asks the driver about one GPU, and keeps the first failure.
class Inquiry {
public:
  explicit Inquiry(int32_t Index) { note(Driver.cuDeviceGet(&Handle, Index)); }

  uint32_t attribute(CUdevice_attribute Attribute) {
    int Value = 0;
    note(Driver.cuDeviceGetAttribute(&Value, Attribute, Handle));
    return Value;
  }
  int sm() {
    return static_cast<int>(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  }
  size_t memoryBytes() {
    size_t Bytes = 0;
    note(Driver.cuDeviceTotalMem_v2(&Bytes, Handle));
    return Bytes;
  }
  void name(char *Name, int Size) { note(Driver.cuDeviceGetName(Name, Size, Handle)); }
  CUuuid uuid() {
    CUuuid Value{};
    note(Driver.cuDeviceGetUuid_v2(&Value, Handle));
    return Value;
  }
  ferry_status status() const { return check(FirstFailure, "query the GPU"); }

private:
  void note(CUresult Result) {
    if (FirstFailure == CUDA_SUCCESS)
      FirstFailure = Result;
  }

  CUdevice Handle = 0;
  CUresult FirstFailure = CUDA_SUCCESS;
};

ferry_status discover(int32_t *Count) {
  static std::mutex Lock;
  static bool IsOpen = false;
  std::lock_guard Guard(Lock);
  *Count = 0;
  if (!IsOpen)
    if (ferry_status Status = openDriver())
      return Status;
  IsOpen = true;
  return check(Driver.cuDeviceGetCount(Count), "count the GPUs");
}

ferry_status describe(int32_t Index, ferry_device_info *Info) {
  Inquiry Gpu(Index);
  Info->Kind = FERRY_DEVICE_GPU;
  Gpu.name(Info->Name, sizeof(Info->Name));
  std::snprintf(Info->Architecture, sizeof(Info->Architecture), "sm_%d", Gpu.sm());
  Info->MemoryBytes = Gpu.memoryBytes();
  Info->Multiprocessors = Gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  Info->WarpSize = Gpu.attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  Info->MaxThreadsPerTeam = Gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  Info->MaxTeams = Gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  return Gpu.status();
}

/// Spelled as nvidia-smi and CUDA_VISIBLE_DEVICES spell it.
ferry_status identify(int32_t Index, char *Name, size_t Size) {
  constexpr std::string_view Digits = "0123456789abcdef";
  Inquiry Gpu(Index);
  std::string Text = "GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  for (auto Byte : std::bit_cast<std::array<uint8_t, sizeof(CUuuid)>>(Gpu.uuid()))
    for (int Digit : {Byte / 16, Byte % 16})
      Text[Text.find('x')] = Digits[Digit];
  std::snprintf(Name, Size, "%s", Text.c_str());
  return Gpu.status();
}

int sharesHostMemory(int32_t Index) {
  return Inquiry(Index).attribute(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) != 0;
}

ferry_status rateImage(int32_t Index, const void *Image, size_t Size, int32_t *Rank) {
  Inquiry Gpu(Index);
  int Sm = Gpu.sm();
  if (ferry_status Status = Gpu.status())
    return Status;
  return rateCubin(Image, Size, Sm, Driver.Version, Rank);
}

ferry_status openDevice(int32_t Index, ferry_device **Out) {
  auto Device = std::make_unique<ferry_device>();
  Device->Index = Index;
  Device->Primary.IsRuntimeDefault = Index == 0;
  CUresult Result = Driver.cuDeviceGet(&Device->Handle, Index);
  if (Result == CUDA_SUCCESS)
    Result = Driver.cuDevicePrimaryCtxRetain(&Device->Primary.Handle, Device->Handle);
  return publish(Result, "start the GPU", Device, Out);
}

ferry_status closeDevice(ferry_device *Device) {
  std::unique_ptr<ferry_device> Owner(Device);
  return checkRelease(Driver.cuDevicePrimaryCtxRelease_v2(Device->Handle), "stop the GPU");
}

ferry_status setStackSize(ferry_device *Device, size_t Bytes) {
  CUresult Result = call(Device->Primary, Driver.cuCtxSetLimit, CU_LIMIT_STACK_SIZE, Bytes);
  if (Result == CUDA_ERROR_INVALID_VALUE || Result == CUDA_ERROR_OUT_OF_MEMORY)
    return fail(FERRY_OUT_OF_MEMORY,
                "the GPU cannot give every thread a stack of %zu bytes; lower "
                "LIBOMPTARGET_STACK_SIZE",
                Bytes);
  return check(Result, "set the stack size");
}

// Images

ferry_status loadImage(ferry_device *Device, const void *Image, size_t Size, ferry_module **Out) {
  // The driver takes no size, so it must see only what has been checked.
  if (int32_t Rank = 0; ferry_status Status = rateImage(Device->Index, Image, Size, &Rank))
    return Status;
  auto Module = std::make_unique<ferry_module>();
  Module->Device = Device;
  Module->Prints = cubinPrints(Image, Size);
  return publish(call(Device->Primary, Driver.cuModuleLoadData, &Module->Handle, Image),
                 "load the image", Module, Out);
}

ferry_status unloadImage(ferry_module *Module) {
  std::unique_ptr<ferry_module> Owner(Module);
  return checkRelease(call(Module->Device->Primary, Driver.cuModuleUnload, Module->Handle),
                      "unload the image");
}

ferry_status findGlobal(ferry_module *Module, const char *Name, void **Address, size_t *Size) {
  CUdeviceptr Global = 0;
  CUresult Result = call(Module->Device->Primary, Driver.cuModuleGetGlobal_v2, &Global, Size,
                         Module->Handle, Name);
  if (Result == CUDA_ERROR_NOT_FOUND)
    return fail(FERRY_NOT_FOUND, "the image has no variable '%s'", Name);
  *Address = toPointer(Global);
  return check(Result, "find a variable");
}

ferry_status findKernel(ferry_module *Module, const char *Name, ferry_kernel **Kernel) {
  CUfunction Function = nullptr;
  CUresult Result =
      call(Module->Device->Primary, Driver.cuModuleGetFunction, &Function, Module->Handle, Name);
  if (Result == CUDA_ERROR_NOT_FOUND)
    return fail(FERRY_NOT_FOUND, "the image has no kernel '%s'", Name);
  if (Result != CUDA_SUCCESS)
    return explain(Result, "load a kernel");
  std::lock_guard Guard(Module->Lock);
  *Kernel = &Module->Kernels.try_emplace(Function, Function, Module).first->second;
  return FERRY_OK;
}

ferry_status maxThreads(ferry_kernel *Kernel, uint32_t *Threads) {
  int Value = 0;
  CUresult Result = call(Kernel->Module->Device->Primary, Driver.cuFuncGetAttribute, &Value,
                         CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, Kernel->Handle);
  *Threads = Value;
  return check(Result, "query a kernel");
}

/// A team gets more than 48 KiB of shared memory, its static part included, only on request.
ferry_status allowSharedBytes(ferry_kernel *Kernel, uint32_t Bytes) {
  if (Bytes <= Kernel->SharedBytes.load(std::memory_order_acquire)) [[likely]]
    return FERRY_OK;
  std::lock_guard Guard(Kernel->Module->Lock);
  if (Bytes <= Kernel->SharedBytes)
    return FERRY_OK;
  CUresult Result = call(Kernel->Module->Device->Primary, Driver.cuFuncSetAttribute, Kernel->Handle,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(Bytes));
  if (Result == CUDA_ERROR_INVALID_VALUE)
    return fail(FERRY_UNSUPPORTED,
                "the GPU cannot give a team %u bytes of dynamic shared memory; ask for less",
                Bytes);
  if (Result == CUDA_SUCCESS)
    Kernel->SharedBytes = Bytes;
  return check(Result, "reserve shared memory");
}

ferry_status residentTeams(ferry_kernel *Kernel, uint32_t Threads, uint32_t SharedBytes,
                           uint32_t *Teams) {
  if (ferry_status Status = allowSharedBytes(Kernel, SharedBytes))
    return Status;
  const ferry_device &Device = *Kernel->Module->Device;
  int PerMultiprocessor = 0;
  if (CUresult Result = call(Device.Primary, Driver.cuOccupancyMaxActiveBlocksPerMultiprocessor,
                             &PerMultiprocessor, Kernel->Handle, Threads, SharedBytes))
    return explain(Result, "query a kernel's occupancy");
  Inquiry Gpu(Device.Index);
  *Teams = PerMultiprocessor * Gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return Gpu.status();
}

// Memory

ferry_status allocate(ferry_device *Device, ferry_memory_kind Kind, size_t Size, void **Address) {
  size_t Bytes = std::max<size_t>(Size, 1);
  CUdeviceptr Block = 0;
  CUresult Result = Device->Primary.run([&] {
    if (Kind == FERRY_MEMORY_PINNED)
      return Driver.cuMemHostAlloc(Address, Bytes,
                                   CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    if (Kind == FERRY_MEMORY_MANAGED)
      return Driver.cuMemAllocManaged(&Block, Bytes, CU_MEM_ATTACH_GLOBAL);
    return Driver.cuMemAlloc_v2(&Block, Bytes);
  });
  // Only the size can be an invalid value here.
  if (Result == CUDA_ERROR_OUT_OF_MEMORY || Result == CUDA_ERROR_INVALID_VALUE)
    return fail(FERRY_OUT_OF_MEMORY, "out of memory: the driver cannot allocate %zu bytes", Size);
  if (Kind != FERRY_MEMORY_PINNED)
    *Address = toPointer(Block);
  return check(Result, "allocate memory");
}

ferry_status release(ferry_device *Device, ferry_memory_kind Kind, void *Address) {
  return checkRelease(Kind == FERRY_MEMORY_PINNED
                          ? call(Device->Primary, Driver.cuMemFreeHost, Address)
                          : call(Device->Primary, Driver.cuMemFree_v2, toDevice(Address)),
                      "free memory");
}

ferry_status pin(ferry_device *Device, void *Address, size_t Size) {
  return check(call(Device->Primary, Driver.cuMemHostRegister_v2, Address, Size,
                    CU_MEMHOSTREGISTER_PORTABLE),
               "pin host memory");
}

ferry_status unpin(ferry_device *Device, void *Address) {
  return checkRelease(call(Device->Primary, Driver.cuMemHostUnregister, Address),
                      "unpin host memory");
}

/// The block of the driver's that holds a whole range.
struct Holder {
  unsigned Type = 0;     ///< A CUmemorytype, or 0 if there is no such block.
  CUdeviceptr Alias = 0; ///< The range's address for this device's kernels, if it has one.
};

Holder findHolder(ferry_device *Device, const void *Address, size_t Size) {
  std::array Attributes = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                           CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  Holder Found;
  CUdeviceptr Begin = 0;
  size_t Bytes = 0;
  std::array<void *, 4> Values = {&Found.Type, &Found.Alias, &Begin, &Bytes};
  if (call(Device->Primary, Driver.cuPointerGetAttributes, Attributes.size(), Attributes.data(),
           Values.data(), toDevice(Address)))
    return {};
  size_t Offset = toDevice(Address) - Begin;
  return Offset < Bytes && Size <= Bytes - Offset ? Found : Holder{};
}

int isPinned(ferry_device *Device, const void *Address, size_t Size) {
  return findHolder(Device, Address, Size).Type == CU_MEMORYTYPE_HOST;
}

int canAddress(ferry_device *Device, const void *Address, size_t Size) {
  Holder Found = findHolder(Device, Address, Size);
  return Found.Type != 0 && Found.Alias == toDevice(Address);
}

bool enablePeer(const ferry_device &Device, const ferry_device &Peer) {
  int IsLinked = 0;
  if (Driver.cuDeviceCanAccessPeer(&IsLinked, Device.Handle, Peer.Handle) || !IsLinked)
    return false;
  CUresult Result = call(Device.Primary, Driver.cuCtxEnablePeerAccess, Peer.Primary.Handle, 0);
  return Result == CUDA_SUCCESS || Result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

int reachPeer(ferry_device *Device, ferry_device *Peer) {
  std::lock_guard Guard(Device->Lock);
  auto [Known, IsNew] = Device->Peers.try_emplace(Peer->Handle);
  if (IsNew)
    Known->second = enablePeer(*Device, *Peer);
  return Known->second;
}

// Queues

ferry_status createQueue(ferry_device *Device, ferry_queue **Out) {
  auto Queue = std::make_unique<ferry_queue>();
  Queue->Primary = Device->Primary;
  Queue->DeviceIndex = Device->Index;
  return publish(
      call(Device->Primary, Driver.cuStreamCreate, &Queue->Handle, CU_STREAM_NON_BLOCKING),
      "create a stream", Queue, Out);
}

ferry_status destroyQueue(ferry_queue *Queue) {
  std::unique_ptr<ferry_queue> Owner(Queue);
  return checkRelease(call(Queue->Primary, Driver.cuStreamDestroy_v2, Queue->Handle),
                      "destroy a stream");
}

ferry_status exposeQueue(ferry_queue *Queue, ferry_native_handles *Handles) {
  constexpr int32_t CudaRuntime = 1, Nvidia = 11;
  Queue->IsExposed = Queue->HasWork = true;
  *Handles = {.Size = Handles->Size,
              .RuntimeId = CudaRuntime,
              .VendorId = Nvidia,
              .RuntimeName = "cuda",
              .VendorName = "nvidia",
              .Device = Queue->DeviceIndex,
              .Context = Queue->Primary.Handle,
              .Queue = Queue->Handle,
              .ContextType = "CUcontext",
              .QueueType = "cudaStream_t"};
  return FERRY_OK;
}

ferry_status copy(ferry_queue *Queue, ferry_direction Direction, void *Destination,
                  const void *Source, size_t Size) {
  if (Size == 0)
    return FERRY_OK;
  Queue->HasWork = true;
  Queue->Work.addBytes(Size);
  CUresult Result = Queue->Primary.run([&] {
    if (Direction == FERRY_TO_DEVICE)
      return Driver.cuMemcpyHtoDAsync_v2(toDevice(Destination), Source, Size, Queue->Handle);
    if (Direction == FERRY_TO_HOST)
      return Driver.cuMemcpyDtoHAsync_v2(Destination, toDevice(Source), Size, Queue->Handle);
    return Driver.cuMemcpyDtoDAsync_v2(toDevice(Destination), toDevice(Source), Size,
                                       Queue->Handle);
  });
  return check(Result, "copy memory");
}

ferry_status fill(ferry_queue *Queue, void *Destination, uint8_t Byte, size_t Size) {
  if (Size == 0)
    return FERRY_OK;
  Queue->HasWork = true;
  Queue->Work.addBytes(Size);
  return check(call(Queue->Primary, Driver.cuMemsetD8Async, toDevice(Destination), Byte, Size,
                    Queue->Handle),
               "fill memory");
}

ferry_status launch(ferry_queue *Queue, ferry_kernel *Kernel, const ferry_launch *Launch) {
  if (ferry_status Status = allowSharedBytes(Kernel, Launch->SharedBytes))
    return Status;
  Queue->HasWork = true;
  Queue->MayHavePrinted |= Kernel->Module->Prints;
  Queue->Work.addKernel(Kernel);
  const uint32_t *Teams = Launch->Teams;
  const uint32_t *Threads = Launch->Threads;
  return check(call(Queue->Primary, Driver.cuLaunchKernel, Kernel->Handle, Teams[0], Teams[1],
                    Teams[2], Threads[0], Threads[1], Threads[2], Launch->SharedBytes,
                    Queue->Handle, Launch->Arguments, nullptr),
               "launch the kernel");
}

/// The driver empties its printf buffer when a stream is synchronised, not when it is queried.
CUresult queryAndFlush(const ferry_queue *Queue) {
  CUresult Result = Driver.cuStreamQuery(Queue->Handle);
  if (Result == CUDA_ERROR_NOT_READY || (Result == CUDA_SUCCESS && !Queue->MayHavePrinted))
    return Result;
  // After a fault this also brings out the text of a failed assertion.
  CUresult Flushed = Driver.cuStreamSynchronize(Queue->Handle);
  return Result == CUDA_SUCCESS ? Flushed : Result;
}

ferry_status finishWait(ferry_queue *Queue, CUresult Result) {
  if (Queue->MayHavePrinted)
    std::fflush(stdout);
  if (Result != CUDA_SUCCESS)
    return explain(Result, "wait for the GPU");
  Queue->HasWork = Queue->IsExposed;
  Queue->MayHavePrinted = false;
  Queue->Work.clearWork();
  return FERRY_OK;
}

ferry_status waitQueue(ferry_queue *Queue) {
  if (!Queue->HasWork)
    return FERRY_OK;
  Clock::time_point Began = Clock::now();
  CUresult Result = Queue->Primary.run([&] {
    if (Queue->Work.isBrief() || Queue->IsExposed)
      return Driver.cuStreamSynchronize(Queue->Handle);
    return pollUntilDone(Began, [&] { return queryAndFlush(Queue); });
  });
  Queue->Work.learn(Clock::now() - Began);
  return finishWait(Queue, Result);
}

ferry_status pollQueue(ferry_queue *Queue) {
  if (!Queue->HasWork)
    return FERRY_OK;
  CUresult Result = call(Queue->Primary, queryAndFlush, Queue);
  return Result == CUDA_ERROR_NOT_READY ? FERRY_PENDING : finishWait(Queue, Result);
}

// Events

ferry_status createEvent(ferry_device *Device, ferry_event **Out) {
  auto Event = std::make_unique<ferry_event>();
  Event->Primary = Device->Primary;
  return publish(
      call(Device->Primary, Driver.cuEventCreate, &Event->Handle, CU_EVENT_DISABLE_TIMING),
      "create an event", Event, Out);
}

ferry_status destroyEvent(ferry_event *Event) {
  std::unique_ptr<ferry_event> Owner(Event);
  return checkRelease(call(Event->Primary, Driver.cuEventDestroy_v2, Event->Handle),
                      "destroy an event");
}

ferry_status recordEvent(ferry_queue *Queue, ferry_event *Event) {
  return check(call(Queue->Primary, Driver.cuEventRecord, Event->Handle, Queue->Handle),
               "record an event");
}

ferry_status queueAfter(ferry_queue *Queue, ferry_event *Event) {
  Queue->HasWork = true;
  Queue->Work.addUnknown();
  return check(call(Queue->Primary, Driver.cuStreamWaitEvent, Queue->Handle, Event->Handle, 0),
               "order two streams");
}

ferry_status waitEvent(ferry_event *Event) {
  CUresult Result = Event->Primary.run([&] {
    return pollUntilDone(Clock::now(), [&] { return Driver.cuEventQuery(Event->Handle); });
  });
  return check(Result, "wait for the GPU");
}

} // namespace

const ferry_plugin *ferry_get_plugin() {
  static constexpr ferry_plugin Table = {
      .Size = sizeof(ferry_plugin),
      .Version = FERRY_PLUGIN_VERSION,
      .Name = "CUDA",
      .lastError = lastError,
      .discover = discover,
      .describe = describe,
      .rateImage = rateImage,
      .openDevice = openDevice,
      .closeDevice = closeDevice,
      .loadImage = loadImage,
      .unloadImage = unloadImage,
      .findGlobal = findGlobal,
      .findKernel = findKernel,
      .maxThreads = maxThreads,
      .residentTeams = residentTeams,
      .allocate = allocate,
      .release = release,
      .pin = pin,
      .unpin = unpin,
      .createQueue = createQueue,
      .destroyQueue = destroyQueue,
      .copy = copy,
      .fill = fill,
      .launch = launch,
      .wait = waitQueue,
      .poll = pollQueue,
      .createEvent = createEvent,
      .destroyEvent = destroyEvent,
      .recordEvent = recordEvent,
      .queueAfter = queueAfter,
      .waitEvent = waitEvent,
      .setStackSize = setStackSize,
      .isPinned = isPinned,
      .identify = identify,
      .sharesHostMemory = sharesHostMemory,
      .canAddress = canAddress,
      .reachPeer = reachPeer,
      .exposeQueue = exposeQueue,
  };
  return &Table;
}
