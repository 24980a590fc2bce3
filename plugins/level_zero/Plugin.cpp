/// \file
/// The plugin table for Intel GPUs.
#include "ferry/plugin.h"
#include "base/Failure.h"
#include "base/Sized.h"
#include "plugins/level_zero/Module.h"
#include "plugins/level_zero/Queue.h"
#include "plugins/level_zero/Selection.h"

#include <algorithm>
#include <cstdio>

using namespace ferry;
using namespace ferry::plugins::ze;

namespace {

/// Fixed once `discover` has succeeded. Never destroyed, for programs that offload as they exit.
std::vector<Gpu> &Gpus = *new std::vector<Gpu>;

template <typename Type> ferry_status destroy(Type *Object) {
  delete Object;
  return FERRY_OK;
}

template <typename Type> ferry_status createOn(ferry_device *Device, Type **Out) {
  *Out = new Type(*Device);
  return FERRY_OK;
}

/// Hands Object to the caller if setting it up went well.
template <typename Type>
ferry_status publish(ferry_status Status, std::unique_ptr<Type> &Object, Type **Out) {
  if (Status == FERRY_OK)
    *Out = Object.release();
  return Status;
}

/// The table's entry for a member function that takes the same arguments.
template <auto Member, typename Type, typename... Types>
ferry_status forward(Type *Object, Types... Arguments) {
  return (Object->*Member)(Arguments...);
}

// Devices

ferry_status discover(int32_t *Count) {
  static std::mutex Lock;
  std::lock_guard Guard(Lock);
  *Count = 0;
  if (Gpus.empty()) {
    if (ferry_status Status = openLoader())
      return Status;
    std::vector<Gpu> Selected;
    if (ferry_status Status = selectGpus(Selected))
      return Status;
    Gpus = std::move(Selected);
  }
  *Count = static_cast<int32_t>(Gpus.size());
  return FERRY_OK;
}

ferry_status describe(int32_t Index, ferry_device_info *Info) {
  fillSized(Info, Gpus[Index].describe());
  return FERRY_OK;
}

ferry_status identify(int32_t Index, char *Name, size_t Size) {
  std::snprintf(Name, Size, "ZE-%s", Gpus[Index].uuid().c_str());
  return FERRY_OK;
}

int sharesHostMemory(int32_t Index) {
  // A program may update its memory atomically in a kernel, and use it on the host meanwhile.
  constexpr uint32_t Needed = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC |
                              ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT;
  return (Gpus[Index].Access.sharedSystemAllocCapabilities & Needed) == Needed;
}

ferry_status openDevice(int32_t Index, ferry_device **Out) {
  return ferry_device::open(Gpus[Index], Index, Out);
}

/// Intel's compiler gives each kernel the stack that it needs, so there is nothing to set.
ferry_status setStackSize(ferry_device *Device, size_t Bytes) {
  const Gpu &Target = Device->Target;
  uint64_t Threads = uint64_t{Target.cores()} * Target.subgroupsPerCore() * Target.widestSubgroup();
  if (Bytes <= Target.MemoryBytes / std::max<uint64_t>(Threads, 1))
    return FERRY_OK;
  return fail(FERRY_OUT_OF_MEMORY,
              "%zu bytes of stack for each thread exceed the GPU's memory; lower "
              "LIBOMPTARGET_STACK_SIZE",
              Bytes);
}

// Images

ferry_status rateImage(int32_t Index, const void *Bytes, size_t Size, int32_t *Rank) {
  Image Code;
  ferry_status Status = readImage(Gpus[Index], Bytes, Size, Code);
  *Rank = std::ranges::any_of(
      Code.Natives, [&](const auto &Native) { return !Gpus[Index].differsFrom(Native.Name); });
  return Status;
}

ferry_status loadImage(ferry_device *Device, const void *Bytes, size_t Size, ferry_module **Out) {
  auto Module = std::make_unique<ferry_module>(*Device);
  return publish(Module->load(Bytes, Size), Module, Out);
}

ferry_status maxThreads(ferry_kernel *Kernel, uint32_t *Threads) {
  *Threads = Kernel->maxThreads();
  return FERRY_OK;
}

ferry_status residentTeams(ferry_kernel *Kernel, uint32_t Threads, uint32_t, uint32_t *Teams) {
  *Teams = Kernel->residentTeams(Threads);
  return FERRY_OK;
}

ferry_status describeKernel(ferry_kernel *Kernel, ferry_kernel_info *Info) {
  fillSized(Info, Kernel->describe());
  return FERRY_OK;
}

// Memory

ferry_status release(ferry_device *Device, ferry_memory_kind, void *Address) {
  ferry_queue::awaitKernels();
  return Device->release(Address);
}

ferry_status unpin(ferry_device *, void *) {
  return fail(FERRY_UNSUPPORTED, "Level Zero's core API cannot pin a program's own pages");
}

ferry_status pin(ferry_device *Device, void *Address, size_t) { return unpin(Device, Address); }

int isPinned(ferry_device *Device, const void *Address, size_t Size) {
  return Device->typeOfHolder(Address, Size) == ZE_MEMORY_TYPE_HOST;
}

int canAddress(ferry_device *Device, const void *Address, size_t Size) {
  return Device->typeOfHolder(Address, Size) != ZE_MEMORY_TYPE_UNKNOWN;
}

int reachPeer(ferry_device *Device, ferry_device *Peer) { return Device->reaches(*Peer); }

// Queues

ferry_status createQueue(ferry_device *Device, ferry_queue **Out) {
  auto Queue = std::make_unique<ferry_queue>(*Device);
  return publish(Queue->open(), Queue, Out);
}

ferry_status launch(ferry_queue *Queue, ferry_kernel *Kernel, const ferry_launch *Launch) {
  const ferry_status Status = Kernel->launch(*Queue, *Launch);
  Queue->forgetTimer();
  return Status;
}

ferry_status recordEvent(ferry_queue *Queue, ferry_event *Event) { return Queue->record(*Event); }

ferry_status queueAfter(ferry_queue *Queue, ferry_event *Event) { return Queue->runAfter(*Event); }

ferry_status timeNext(ferry_queue *Queue, ferry_timer *Timer) {
  Queue->timeNext(*Timer);
  return FERRY_OK;
}

ferry_status readTimer(ferry_timer *Timer, uint64_t *Begin, uint64_t *End) {
  return Timer->read(*Begin, *End);
}

} // namespace

const ferry_plugin *ferry_get_plugin() {
  static constexpr ferry_plugin Table = {
      .Size = sizeof(ferry_plugin),
      .Version = FERRY_PLUGIN_VERSION,
      .Name = "LEVEL_ZERO",
      .lastError = lastError,
      .discover = discover,
      .describe = describe,
      .rateImage = rateImage,
      .openDevice = openDevice,
      .closeDevice = forward<&ferry_device::close>,
      .loadImage = loadImage,
      .unloadImage = destroy,
      .findGlobal = forward<&ferry_module::findGlobal>,
      .findKernel = forward<&ferry_module::findKernel>,
      .maxThreads = maxThreads,
      .residentTeams = residentTeams,
      .allocate = forward<&ferry_device::allocate>,
      .release = release,
      .pin = pin,
      .unpin = unpin,
      .createQueue = createQueue,
      .destroyQueue = destroy,
      .copy = forward<&ferry_queue::copy>,
      .fill = forward<&ferry_queue::fill>,
      .launch = launch,
      .wait = forward<&ferry_queue::wait>,
      .poll = forward<&ferry_queue::poll>,
      .createEvent = createOn,
      .destroyEvent = destroy,
      .recordEvent = recordEvent,
      .queueAfter = queueAfter,
      .waitEvent = forward<&ferry_event::wait>,
      .setStackSize = setStackSize,
      .isPinned = isPinned,
      .identify = identify,
      .sharesHostMemory = sharesHostMemory,
      .canAddress = canAddress,
      .reachPeer = reachPeer,
      .exposeQueue = forward<&ferry_queue::expose>,
      .describeKernel = describeKernel,
      .createTimer = createOn,
      .destroyTimer = destroy,
      .timeNext = timeNext,
      .readTimer = readTimer,
  };
  return &Table;
}
