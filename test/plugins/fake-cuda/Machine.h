/// \file
/// A stand-in for libcuda.so.1, selected through LD_LIBRARY_PATH. It loads real cubins and PTX,
/// and keeps their globals, but logs launches instead of running them. A kernel that Ferry built
/// does only what its LaunchBlock asks for: it writes its mark, and passes its parcel through.
///
/// test/emulator/ adds an Executor to it, which does run them.
///
/// It is stricter than the driver, so that mistakes show. A stream does nothing until it is waited
/// for, or one step each time it is queried. New memory holds garbage. Device addresses crash the
/// host, host addresses are refused as device ones, and each call needs the right context current.
///
/// These variables are read at the first call:
///
///   FAKE_CUDA_DEVICES     The GPUs, as "sm_90,sm_80". The default is "sm_90"; empty means none.
///   CUDA_VISIBLE_DEVICES  Those of them to show, by index.
///   FAKE_CUDA_MEMORY      Bytes on each GPU. The default is 4 GiB, or 64 with an Executor.
///   FAKE_CUDA_PAGEABLE    The GPUs that claim to address pageable memory, as "0,2". Default: none.
///   FAKE_CUDA_PEERS       The GPUs that can reach each other's memory, likewise.
///   FAKE_CUDA_CAPTURING   If set, the program is taken to be capturing a graph throughout.
///   FAKE_CUDA_VERSION     The driver's CUDA version, as 12040. The default is 13000.
///   FAKE_CUDA_FAIL        The calls that fail, as test/faults/FaultPlan.h describes. Names lack
///                         "_v2", and the default code is 999: "cuMemAlloc:2:2,cuModuleLoadData".
///   FAKE_CUDA_FAULT       CODE:N. The Nth kernel to run (default 1) faults with CODE, as 700 for
///                         an illegal address, and every later call in its context returns CODE.
///   FAKE_CUDA_KERNEL_US   Each kernel takes at least this many microseconds. The default is 0.
///   FAKE_CUDA_RENDEZVOUS  Starting a GPU blocks until this many have begun to start, and fails
///                         after 20 seconds.
///   FAKE_CUDA_LOG         A file that gains a line for each call, and is not created before one:
///                           cuInit
///                           cuDevicePrimaryCtxRetain device=1
///                           cuMemcpyHtoDAsync device=1 bytes=64
///                           cuLaunchKernel device=1 kernel=k teams=4,1,1 threads=32,1,1 shared=0
#ifndef FERRY_TEST_PLUGINS_FAKE_CUDA_MACHINE_H
#define FERRY_TEST_PLUGINS_FAKE_CUDA_MACHINE_H

#include "test/faults/FaultPlan.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <vector>

// The functions' names are cuda.h's, whose macros add the version suffixes.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

struct CUctx_st {
  int Index = 0;
  int Slot = 0; ///< Its place before CUDA_VISIBLE_DEVICES, which its name and UUID keep.
  int Sm = 0;
  int Retains = 0;
  size_t UsedBytes = 0;
  size_t FreedToPool = 0; ///< Part of UsedBytes until a wait, after which it yields to others.
  CUresult Fault = CUDA_SUCCESS;
  std::map<CUlimit, size_t> Limits;
  unsigned Resets = 0;
};

/// Outlives its stream while events refer to it.
struct Timeline {
  CUcontext Context = nullptr;
  std::deque<std::function<void()>> Steps;
  uint64_t Finished = 0;

  uint64_t end() const { return Finished + Steps.size(); }
  void runUntil(uint64_t Point) {
    while (Finished < Point) {
      std::function<void()> Step = std::move(Steps.front());
      Steps.pop_front();
      ++Finished;
      if (!Context->Fault)
        Step();
    }
  }
  /// Answers for the state before the call, then moves one step on.
  CUresult query(uint64_t Point) {
    if (Finished >= Point)
      return Context->Fault;
    runUntil(Finished + 1);
    return CUDA_ERROR_NOT_READY;
  }
};

struct CUstream_st {
  CUcontext Context;
  std::shared_ptr<Timeline> Work;
};

struct CUevent_st {
  CUcontext Context;
  std::shared_ptr<Timeline> Work;
  uint64_t Point = 0;
  /// Null unless it times. Holds the GPU's clock once the event is reached, and 0 until then.
  std::shared_ptr<uint64_t> Stamp;
};

struct CUfunc_st {
  CUcontext Context;
  std::string Name;
  unsigned MaxThreads;
  unsigned SharedLimit = 48 << 10;
  bool TakesLaunchBlock = false;
  const void *Code = nullptr; ///< The Executor's.
};

struct CUmod_st {
  CUcontext Context;
  std::map<std::string, std::pair<CUdeviceptr, size_t>, std::less<>> Globals;
  std::map<std::string, CUfunc_st, std::less<>> Kernels;
  std::shared_ptr<void> Code; ///< The Executor's, which then also owns the globals.
};

namespace fake {

/// Makes an address one that the processor refuses.
constexpr CUdeviceptr DeviceTag = CUdeviceptr{1} << 47;
constexpr unsigned MaxThreads = 1024;
constexpr int MaxSharedBytes = 227 << 10;

enum class Memory { Device, Global, Pinned, Managed, Pooled };

struct Block {
  CUcontext Context;
  Memory Kind;
  char *Bytes;
  size_t Size;
};

struct Grid {
  std::array<unsigned, 3> Blocks;
  std::array<unsigned, 3> Threads;
  unsigned SharedBytes;
};

/// Called under the machine's lock.
struct Executor {
  /// Gives a module that has its kernels their code, and its globals.
  CUresult (*load)(CUmod_st &Module, std::string_view Image);
  /// Returns the kernel's fault, when it has ended.
  CUresult (*run)(const CUfunc_st &Kernel, const Grid &Size, void **Arguments);
  int Multiprocessors;
};

[[gnu::weak]] extern const Executor Emulator;
/// Null unless the library has one.
inline const Executor *executor() { return &Emulator; }

struct Machine {
  Machine();

  size_t MemoryBytes;
  int Version;
  int AwaitedStarts;
  bool IsCapturing = std::getenv("FAKE_CUDA_CAPTURING");
  FILE *Log = nullptr;

  std::mutex Lock; ///< Guards all that changes, in every object of the driver.
  std::condition_variable_any Started;
  bool IsInitialised = false;
  CUresult FaultCode;
  long FaultCountdown;
  ferry::test::FaultPlan Failures{"FAKE_CUDA_FAIL", CUDA_ERROR_UNKNOWN};
  std::vector<CUctx_st> Gpus;
  std::map<CUdeviceptr, Block> Blocks;
  std::map<const char *, size_t> Registered;
  std::set<CUstream> Streams;
};

Machine &machine();

extern thread_local CUcontext Current;
inline thread_local CUstreamCaptureMode CaptureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

/// In nanoseconds. As on a GPU, its origin is not that of the host's monotonic clock.
uint64_t gpuClock();

std::string setting(const char *Name, const char *Default);
/// Whether the setting called Name lists this GPU.
bool isListed(const char *Name, int Gpu);
std::string detail(const char *Key, uint64_t Value);

/// Logs a call, then runs its Body under the lock, unless it is to fail.
CUresult enter(std::string_view Name, const std::string &Details,
               const std::function<CUresult()> &Body);

template <typename Function> CUresult onDevice(const char *Name, CUdevice Index, Function Body) {
  return enter(Name, detail("device", Index), [&] {
    if (static_cast<size_t>(Index) >= machine().Gpus.size())
      return CUDA_ERROR_INVALID_DEVICE;
    return Body(machine().Gpus[Index]);
  });
}

/// For a call that needs Owner to be current and healthy.
template <typename Function>
CUresult inContext(const char *Name, CUcontext Owner, const std::string &Details, Function Body) {
  return enter(Name, (Owner ? detail("device", Owner->Index) : "") + Details, [&] {
    if (!Current || Current != Owner)
      return CUDA_ERROR_INVALID_CONTEXT;
    if (Owner->Retains == 0)
      return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    if (machine().IsCapturing && CaptureMode != CU_STREAM_CAPTURE_MODE_RELAXED)
      return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return Owner->Fault ? Owner->Fault : Body();
  });
}

template <typename Type, typename Value> CUresult answer(Type *Out, Value Answer) {
  *Out = static_cast<Type>(Answer);
  return CUDA_SUCCESS;
}

CUresult allocate(Memory Kind, size_t Size, CUdeviceptr *Address);
CUresult release(CUdeviceptr Address, std::initializer_list<Memory> Kinds);
/// The bytes behind a device range; null unless it lies within one block that the current context
/// can reach.
char *deviceBytes(CUdeviceptr Address, size_t Size);

} // namespace fake

#endif // FERRY_TEST_PLUGINS_FAKE_CUDA_MACHINE_H
