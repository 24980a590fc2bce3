/// \file
/// Streams, the work that they run, and the events that order them.
#include "base/Sized.h"
#include "plugins/cuda/Objects.h"

#include <cstdio>

namespace ferry::plugins::cuda {
namespace {

ferry_status createQueue(ferry_device *Device, ferry_queue **Out) {
  auto Queue = std::make_unique<ferry_queue>();
  Queue->Primary = Device->Primary;
  Queue->DeviceIndex = Device->Index;
  return publish(
      call(Device->Primary, Driver.cuStreamCreate, &Queue->Handle, CU_STREAM_NON_BLOCKING),
      "create a stream", Queue, Out);
}

ferry_status releaseStream(ferry_queue &Queue) {
  if (Queue.IsBorrowed)
    return FERRY_OK;
  return checkRelease(call(Queue.Primary, Driver.cuStreamDestroy_v2, Queue.Handle),
                      "destroy a stream");
}

ferry_status destroyQueue(ferry_queue *Queue) {
  std::unique_ptr<ferry_queue> Owner(Queue);
  Queue->Timing.release(Queue->Primary);
  return releaseStream(*Queue);
}

ferry_status exposeQueue(ferry_queue *Queue, ferry_native_handles *Handles) {
  constexpr int32_t CudaRuntime = 1, Nvidia = 11;
  if (Handles->Queue && !Queue->IsExposed) {
    if (const ferry_status Status = releaseStream(*Queue))
      return Status;
    Queue->Handle = static_cast<CUstream>(Handles->Queue);
    Queue->IsBorrowed = true;
  }
  Queue->IsExposed = Queue->HasWork = true;
  fillSized(Handles, {.RuntimeId = CudaRuntime,
                      .VendorId = Nvidia,
                      .RuntimeName = "cuda",
                      .VendorName = "nvidia",
                      .Device = Queue->DeviceIndex,
                      .Context = Queue->Primary.Handle,
                      .Queue = Queue->Handle,
                      .ContextType = "CUcontext",
                      .QueueType = "cudaStream_t"});
  return FERRY_OK;
}

/// Queues the one operation that Call starts.
template <typename Function> CUresult submit(ferry_queue *Queue, Operation What, Function Call) {
  Queue->HasWork = true;
  Queue->EndsWithKernel = What == Operation::Launch;
  // The program's own work may lie between two kernels.
  if (Queue->IsExposed) [[unlikely]]
    Queue->Timing.forgetKernel();
  const CUresult Result =
      Queue->Primary.run([&] { return Queue->Timing.submit(Queue->Handle, What, Call); });
  if (Result != CUDA_SUCCESS) [[unlikely]]
    Queue->Timing.forgetTimer();
  return Result;
}

ferry_status submitNothing(ferry_queue *Queue) {
  if (!Queue->Timing.hasTimer())
    return FERRY_OK;
  return check(submit(Queue, Operation::Other, [] { return CUDA_SUCCESS; }), "record an event");
}

ferry_status copy(ferry_queue *Queue, ferry_direction Direction, void *Destination,
                  const void *Source, size_t Size) {
  if (Size == 0)
    return submitNothing(Queue);
  Queue->Work.addBytes(Size);
  CUresult Result = submit(Queue, Operation::Other, [&] {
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
    return submitNothing(Queue);
  Queue->Work.addBytes(Size);
  CUresult Result = submit(Queue, Operation::Other, [&] {
    return Driver.cuMemsetD8Async(toDevice(Destination), Byte, Size, Queue->Handle);
  });
  return check(Result, "fill memory");
}

CUresult start(CUstream Stream, CUfunction Kernel, const ferry_launch &Launch, bool IsEarly) {
  const uint32_t *Teams = Launch.Teams, *Threads = Launch.Threads;
  if (!IsEarly)
    return Driver.cuLaunchKernel(Kernel, Teams[0], Teams[1], Teams[2], Threads[0], Threads[1],
                                 Threads[2], Launch.SharedBytes, Stream, Launch.Arguments, nullptr);
  CUlaunchAttribute Early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  Early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig Shape{Teams[0],   Teams[1],           Teams[2], Threads[0], Threads[1],
                             Threads[2], Launch.SharedBytes, Stream,   &Early,     1};
  return Driver.cuLaunchKernelEx(&Shape, Kernel, Launch.Arguments, nullptr);
}

ferry_status launch(ferry_queue *Queue, ferry_kernel *Kernel, const ferry_launch *Launch) {
  if (ferry_status Status = allowSharedBytes(Kernel, Launch->SharedBytes)) {
    Queue->Timing.forgetTimer();
    return Status;
  }
  Queue->MayHavePrinted |= Kernel->Module->Prints;
  Queue->Work.addKernel(Kernel);
  // The wait in a kernel is only for other kernels, and a timer must not see it.
  const bool IsEarly = Launch->MayStartEarly && Queue->EndsWithKernel && !Queue->IsExposed &&
                       !Queue->Timing.hasTimer();
  CUresult Launched = CUDA_ERROR_NOT_READY;
  CUresult Result = submit(Queue, Operation::Launch, [&] {
    return Launched = start(Queue->Handle, Kernel->Handle, *Launch, IsEarly);
  });
  if (Result == CUDA_ERROR_OUT_OF_MEMORY && Launched == CUDA_SUCCESS)
    return explain(Result, "time the kernel"), FERRY_FAILED;
  return check(Result, "launch the kernel");
}

/// The driver empties its printf buffer when a stream or an event is synchronised, not when it is
/// queried.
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
  Queue->Timing.forgetKernel();
  return FERRY_OK;
}

/// Returns false if the stream itself must be waited for, which also reports any failure.
bool takeShortcut(ferry_queue *Queue, Clock::time_point Began) {
  CUevent Mark = Queue->Timing.shortcut();
  if (!Mark || Queue->IsExposed) [[likely]]
    return false;
  const bool IsBrief = Queue->Work.isBrief();
  CUresult Result =
      IsBrief ? CUDA_SUCCESS : pollUntilDone(Began, [&] { return Driver.cuEventQuery(Mark); });
  if (Result == CUDA_SUCCESS && (IsBrief || Queue->MayHavePrinted))
    Result = Driver.cuEventSynchronize(Mark);
  if (Result == CUDA_SUCCESS)
    Queue->Timing.tookShortcut();
  return Result == CUDA_SUCCESS;
}

ferry_status waitQueue(ferry_queue *Queue) {
  if (!Queue->HasWork)
    return FERRY_OK;
  Clock::time_point Began = Clock::now();
  CUresult Result = Queue->Primary.run([&] {
    if (takeShortcut(Queue, Began))
      return CUDA_SUCCESS;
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
  Queue->Timing.forgetKernel();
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

void addQueueFunctions(ferry_plugin &Table) {
  Table.createQueue = createQueue;
  Table.destroyQueue = destroyQueue;
  Table.exposeQueue = exposeQueue;
  Table.copy = copy;
  Table.fill = fill;
  Table.launch = launch;
  Table.wait = waitQueue;
  Table.poll = pollQueue;
  Table.createEvent = createEvent;
  Table.destroyEvent = destroyEvent;
  Table.recordEvent = recordEvent;
  Table.queueAfter = queueAfter;
  Table.waitEvent = waitEvent;
}

} // namespace ferry::plugins::cuda
