/// \file
/// The fake driver's streams and events.
#include "abi/KernelAbi.h"
#include "test/plugins/fake-cuda/Machine.h"

#include <chrono>
#include <thread>

namespace fake {
namespace {

/// Null for a device address, and for a range that is only partly registered.
template <typename Type> Type *hostBytes(Type *Address, size_t Size) {
  if (reinterpret_cast<CUdeviceptr>(Address) & DeviceTag)
    return nullptr;
  // A real driver's blocks have pages of their own. These lie on the heap, beside the program's.
  if (deviceBytes(reinterpret_cast<CUdeviceptr>(Address), Size))
    return Address;
  const auto *Begin = static_cast<const char *>(Address);
  auto After = machine().Registered.upper_bound(Begin);
  if (After == machine().Registered.begin())
    return Address;
  const char *End = std::prev(After)->first + std::prev(After)->second;
  return Begin < End && Begin + Size > End ? nullptr : Address;
}

CUresult defer(CUstream Stream, std::function<void()> Step) {
  Stream->Work->Steps.push_back(std::move(Step));
  return CUDA_SUCCESS;
}

CUresult deferCopy(CUstream Stream, void *Destination, const void *Source, size_t Size) {
  if (!Destination || !Source)
    return CUDA_ERROR_INVALID_VALUE;
  return defer(Stream, [=] { std::memmove(Destination, Source, Size); });
}

void runKernel(CUcontext Context, const ferry::abi::LaunchBlock &Block) {
  static const std::chrono::microseconds Duration(std::stol(setting("FAKE_CUDA_KERNEL_US", "0")));
  if (Block.StartMark)
    *static_cast<uint8_t *>(Block.Outbox) = Block.StartMark;
  std::this_thread::sleep_for(Duration);
  if (--machine().FaultCountdown == 0)
    Context->Fault = machine().FaultCode;

  auto *Parcel = reinterpret_cast<char *>(reinterpret_cast<CUdeviceptr>(Block.Parcel) & ~DeviceTag);
  if (Block.InBytes)
    std::memcpy(Parcel, Block.Inbox ? Block.Inbox : Block.Inline, Block.InBytes);
  if (Block.OutBytes && !Context->Fault)
    std::memcpy(Block.Outbox, Parcel + Block.OutOffset, Block.OutBytes);
}

std::string triple(const char *Key, unsigned X, unsigned Y, unsigned Z) {
  return detail(Key, X) + "," + std::to_string(Y) + "," + std::to_string(Z);
}

} // namespace
} // namespace fake

using namespace fake;

CUresult cuStreamCreate(CUstream *Out, unsigned Flags) {
  return inContext(__func__, Current, detail("flags", Flags), [&] {
    *Out = new CUstream_st{Current, std::make_shared<Timeline>(Timeline{Current})};
    machine().Streams.insert(*Out);
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamDestroy(CUstream Stream) {
  return inContext(__func__, Stream->Context, "", [&] {
    Stream->Work->runUntil(Stream->Work->end());
    machine().Streams.erase(Stream);
    delete Stream;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr To, const void *From, size_t Size, CUstream Stream) {
  return inContext(__func__, Stream->Context, detail("bytes", Size), [&] {
    return deferCopy(Stream, deviceBytes(To, Size), hostBytes(From, Size), Size);
  });
}

CUresult cuMemcpyDtoHAsync(void *To, CUdeviceptr From, size_t Size, CUstream Stream) {
  return inContext(__func__, Stream->Context, detail("bytes", Size), [&] {
    return deferCopy(Stream, hostBytes(To, Size), deviceBytes(From, Size), Size);
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr To, CUdeviceptr From, size_t Size, CUstream Stream) {
  return inContext(__func__, Stream->Context, detail("bytes", Size), [&] {
    return deferCopy(Stream, deviceBytes(To, Size), deviceBytes(From, Size), Size);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr To, unsigned char Byte, size_t Size, CUstream Stream) {
  return inContext(__func__, Stream->Context, detail("bytes", Size), [&] {
    char *Bytes = deviceBytes(To, Size);
    if (!Bytes)
      return CUDA_ERROR_INVALID_VALUE;
    return defer(Stream, [=] { std::memset(Bytes, Byte, Size); });
  });
}

CUresult cuLaunchKernel(CUfunction Kernel, unsigned TeamsX, unsigned TeamsY, unsigned TeamsZ,
                        unsigned ThreadsX, unsigned ThreadsY, unsigned ThreadsZ,
                        unsigned SharedBytes, CUstream Stream, void **Arguments,
                        void ** /*Extra*/) {
  std::string Details = " kernel=" + Kernel->Name + triple("teams", TeamsX, TeamsY, TeamsZ) +
                        triple("threads", ThreadsX, ThreadsY, ThreadsZ) +
                        detail("shared", SharedBytes);
  return inContext(__func__, Stream->Context, Details, [&] {
    if (Kernel->Context != Current)
      return CUDA_ERROR_INVALID_HANDLE;
    uint64_t Threads = uint64_t{ThreadsX} * ThreadsY * ThreadsZ;
    if (std::min({TeamsX, TeamsY, TeamsZ}) == 0 || TeamsX > INT32_MAX ||
        std::max(TeamsY, TeamsZ) > UINT16_MAX || Threads == 0 || Threads > Kernel->MaxThreads ||
        SharedBytes > Kernel->SharedLimit)
      return CUDA_ERROR_INVALID_VALUE;
    if (executor()) { // At once, as the host may watch for the kernel's writes without a call.
      Stream->Work->runUntil(Stream->Work->end());
      if (!Current->Fault)
        Current->Fault = executor()->run(
            *Kernel, {{TeamsX, TeamsY, TeamsZ}, {ThreadsX, ThreadsY, ThreadsZ}, SharedBytes},
            Arguments);
      return CUDA_SUCCESS;
    }
    // The host's block lasts only until the launch returns.
    ferry::abi::LaunchBlock Block{};
    if (Kernel->TakesLaunchBlock)
      Block = *static_cast<const ferry::abi::LaunchBlock *>(Arguments[0]);
    return defer(Stream, [Context = Current, Block] { runKernel(Context, Block); });
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *Shape, CUfunction Kernel, void **Arguments,
                          void **Extra) {
  if (const CUresult Result =
          inContext(__func__, Shape->hStream->Context, "", [] { return CUDA_SUCCESS; }))
    return Result;
  return cuLaunchKernel(Kernel, Shape->gridDimX, Shape->gridDimY, Shape->gridDimZ, Shape->blockDimX,
                        Shape->blockDimY, Shape->blockDimZ, Shape->sharedMemBytes, Shape->hStream,
                        Arguments, Extra);
}

CUresult cuStreamQuery(CUstream Stream) {
  return inContext(__func__, Stream->Context, "",
                   [&] { return Stream->Work->query(Stream->Work->end()); });
}

CUresult cuStreamSynchronize(CUstream Stream) {
  return inContext(__func__, Stream->Context, "", [&] {
    Stream->Work->runUntil(Stream->Work->end());
    Current->UsedBytes -= std::exchange(Current->FreedToPool, 0);
    return Current->Fault;
  });
}

// Events

CUresult cuEventCreate(CUevent *Out, unsigned Flags) {
  return inContext(__func__, Current, "", [&] {
    *Out = new CUevent_st{Current, std::make_shared<Timeline>(Timeline{Current})};
    if (!(Flags & CU_EVENT_DISABLE_TIMING))
      (*Out)->Stamp = std::make_shared<uint64_t>();
    return CUDA_SUCCESS;
  });
}

CUresult cuEventDestroy(CUevent Event) {
  return inContext(__func__, Event->Context, "", [&] {
    delete Event;
    return CUDA_SUCCESS;
  });
}

CUresult cuEventRecord(CUevent Event, CUstream Stream) {
  return inContext(__func__, Stream->Context, "", [&] {
    if (Event->Context != Current)
      return CUDA_ERROR_INVALID_HANDLE;
    if (Event->Stamp) {
      Event->Stamp = std::make_shared<uint64_t>();
      defer(Stream, [Stamp = Event->Stamp] { *Stamp = gpuClock(); });
    }
    Event->Work = Stream->Work;
    return answer(&Event->Point, Stream->Work->end());
  });
}

CUresult cuEventQuery(CUevent Event) {
  return inContext(__func__, Event->Context, "", [&] { return Event->Work->query(Event->Point); });
}

CUresult cuEventSynchronize(CUevent Event) {
  return inContext(__func__, Event->Context, "", [&] {
    Event->Work->runUntil(Event->Point);
    return Current->Fault;
  });
}

CUresult cuStreamWaitEvent(CUstream Stream, CUevent Event, unsigned /*Flags*/) {
  return inContext(__func__, Stream->Context, "", [&] {
    return defer(Stream, [Awaited = *Event] { Awaited.Work->runUntil(Awaited.Point); });
  });
}

// The name that every driver since CUDA 12.0 has.
#undef cuEventElapsedTime
extern "C" [[gnu::visibility("default")]] CUresult cuEventElapsedTime(float *Out, CUevent From,
                                                                      CUevent To) {
  return inContext(__func__, From->Context, "", [&] {
    if (To->Context != Current || !From->Stamp || !To->Stamp || !From->Point || !To->Point)
      return CUDA_ERROR_INVALID_HANDLE;
    for (CUevent Event : {From, To})
      if (CUresult Result = Event->Work->query(Event->Point))
        return Result;
    return answer(Out, static_cast<double>(static_cast<int64_t>(*To->Stamp - *From->Stamp)) / 1e6);
  });
}
