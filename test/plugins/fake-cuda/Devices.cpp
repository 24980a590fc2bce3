/// \file
/// The fake driver's devices and contexts.
#include "test/plugins/fake-cuda/Machine.h"

namespace fake {
namespace {

bool arePeers(int Gpu, int Other) {
  return Gpu != Other && isListed("FAKE_CUDA_PEERS", Gpu) && isListed("FAKE_CUDA_PEERS", Other);
}

} // namespace
} // namespace fake

using namespace fake;

CUresult cuDeviceGetCount(int *Out) {
  return enter(__func__, "", [&] { return answer(Out, machine().Gpus.size()); });
}

CUresult cuDeviceGet(CUdevice *Out, int Index) {
  return onDevice(__func__, Index, [&](CUctx_st &) { return answer(Out, Index); });
}

CUresult cuDeviceGetName(char *Name, int Size, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    std::snprintf(Name, Size, "Fake GPU %d", Gpu.Slot);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid *Out, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    for (int Index = 0; char &Byte : Out->bytes)
      Byte = static_cast<char>(0x11 * Index++);
    Out->bytes[0] = static_cast<char>(Gpu.Slot);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceCanAccessPeer(int *Out, CUdevice Device, CUdevice Peer) {
  return onDevice(__func__, Device,
                  [&](CUctx_st &) { return answer(Out, arePeers(Device, Peer)); });
}

CUresult cuDeviceTotalMem(size_t *Out, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &) { return answer(Out, machine().MemoryBytes); });
}

CUresult cuDeviceGetAttribute(int *Out, CUdevice_attribute Attribute, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    switch (Attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return answer(Out, Gpu.Sm / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return answer(Out, Gpu.Sm % 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return answer(Out, executor() ? executor()->Multiprocessors : 132);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return answer(Out, 32);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return answer(Out, MaxThreads);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return answer(Out, 2048);
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return answer(Out, INT32_MAX);
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
      return answer(Out, 1);
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
      return answer(Out, isListed("FAKE_CUDA_PAGEABLE", Gpu.Index));
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *Out, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    Machine &All = machine();
    if (Gpu.Retains++ == 0)
      --All.AwaitedStarts;
    All.Started.notify_all();
    if (!All.Started.wait_for(All.Lock, std::chrono::seconds(20),
                              [&] { return All.AwaitedStarts <= 0; }))
      return CUDA_ERROR_UNKNOWN;
    return answer(Out, &Gpu);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    if (Gpu.Retains == 0)
      return CUDA_ERROR_INVALID_CONTEXT;
    if (--Gpu.Retains == 0)
      Gpu.Fault = CUDA_SUCCESS;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxGetCurrent(CUcontext *Out) {
  return enter(__func__, "", [&] { return answer(Out, Current); });
}

CUresult cuCtxSetCurrent(CUcontext Context) {
  return enter(__func__, Context ? detail("device", Context->Index) : "",
               [&] { return answer(&Current, Context); });
}

CUresult cuCtxGetLimit(size_t *Out, CUlimit Limit) {
  return inContext(__func__, Current, "", [&] { return answer(Out, Current->Limits[Limit]); });
}

CUresult cuCtxSetLimit(CUlimit Limit, size_t Bytes) {
  constexpr size_t MaxStackBytes = size_t{512} << 10;
  return inContext(__func__, Current, detail("limit", Limit) + detail("bytes", Bytes), [&] {
    return Limit == CU_LIMIT_STACK_SIZE && Bytes > MaxStackBytes
               ? CUDA_ERROR_INVALID_VALUE
               : answer(&Current->Limits[Limit], Bytes);
  });
}

// These three surround all other calls, or are the program's, so they are not logged and never
// fail.

CUresult cuCtxGetId(CUcontext Context, unsigned long long *Out) {
  return answer(Out, Context->Resets);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *Mode) {
  std::swap(*Mode, CaptureMode);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice Device) {
  ++machine().Gpus[Device].Resets;
  return CUDA_SUCCESS;
}
