/// \file
/// A stand-in for libcuda.so.1, selected through LD_LIBRARY_PATH. It loads real cubins and keeps
/// their globals, but logs launches instead of running them.
///
/// It is stricter than the driver, so that mistakes show. A stream does nothing until it is waited
/// for, or one step each time it is queried. New memory holds garbage. Device addresses crash the
/// host, host addresses are refused as device ones, and each call needs the right context current.
///
/// These variables are read at the first call:
///
///   FAKE_CUDA_DEVICES     The GPUs, as "sm_90,sm_80". The default is "sm_90"; empty means none.
///   FAKE_CUDA_MEMORY      Bytes of memory on each GPU. The default is 4 GiB.
///   FAKE_CUDA_PAGEABLE    The GPUs that claim to address pageable memory, as "0,2". Default: none.
///   FAKE_CUDA_PEERS       The GPUs that can reach each other's memory, likewise.
///   FAKE_CUDA_VERSION     The driver's CUDA version, as 12040. The default is 13000.
///   FAKE_CUDA_FAIL        A list of NAME:N:CODE. The Nth call of NAME, written without "_v2",
///                         returns the CUresult CODE; with "N+" so do all later ones. The defaults
///                         are "1+" and 999. Example: "cuMemAlloc:2:2,cuModuleLoadData".
///   FAKE_CUDA_FAULT       CODE:N. The Nth kernel to run (default 1) faults with CODE, as 700 for
///                         an illegal address, and every later call in its context returns CODE.
///   FAKE_CUDA_RENDEZVOUS  Starting a GPU blocks until this many have begun to start, and fails
///                         after 20 seconds.
///   FAKE_CUDA_LOG         A file that gains a line for each call, and is not created before one:
///                           cuInit
///                           cuDevicePrimaryCtxRetain device=1
///                           cuMemcpyHtoDAsync device=1 bytes=64
///                           cuLaunchKernel device=1 kernel=k teams=4,1,1 threads=32,1,1 shared=0
#include "plugins/common/ElfView.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <set>
#include <sstream>
#include <string>

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

using ferry::plugins::ElfView;

struct CUctx_st {
  int Index = 0;
  int Sm = 0;
  int Retains = 0;
  size_t UsedBytes = 0;
  CUresult Fault = CUDA_SUCCESS;
  std::set<CUcontext> Peers;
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
};

struct CUfunc_st {
  CUcontext Context;
  std::string Name;
  unsigned MaxThreads;
  unsigned SharedLimit = 48 << 10;
};

struct CUmod_st {
  CUcontext Context;
  std::map<std::string, std::pair<CUdeviceptr, size_t>, std::less<>> Globals;
  std::map<std::string, CUfunc_st, std::less<>> Kernels;
};

namespace {

/// Makes an address one that the processor refuses.
constexpr CUdeviceptr DeviceTag = CUdeviceptr{1} << 47;
constexpr unsigned MaxThreads = 1024;
constexpr int MaxSharedBytes = 227 << 10;
constexpr int Multiprocessors = 132;

enum class Memory { Device, Global, Pinned, Managed };

struct Block {
  CUcontext Context;
  Memory Kind;
  char *Bytes;
  size_t Size;
};

struct PlannedFailure {
  std::string Name;
  long Countdown;
  bool Repeats;
  CUresult Code;
};

std::vector<std::string> split(const std::string &Text, char Separator) {
  std::vector<std::string> Parts;
  std::istringstream Stream(Text);
  for (std::string Part; std::getline(Stream, Part, Separator);)
    Parts.push_back(Part);
  return Parts;
}

std::string setting(const char *Name, const char *Default) {
  const char *Value = std::getenv(Name);
  return Value ? Value : Default;
}

bool isListed(const char *Name, int Gpu) {
  return std::ranges::count(split(setting(Name, ""), ','), std::to_string(Gpu)) != 0;
}

bool arePeers(int Gpu, int Other) {
  return Gpu != Other && isListed("FAKE_CUDA_PEERS", Gpu) && isListed("FAKE_CUDA_PEERS", Other);
}

std::string field(const std::string &Text, size_t Index, const char *Default) {
  std::vector<std::string> Fields = split(Text, ':');
  return Index < Fields.size() ? Fields[Index] : Default;
}

struct Machine {
  Machine() {
    for (const std::string &Name : split(setting("FAKE_CUDA_DEVICES", "sm_90"), ','))
      Gpus.push_back({static_cast<int>(Gpus.size()), std::stoi(Name.substr(Name.find('_') + 1))});
    for (const std::string &Plan : split(setting("FAKE_CUDA_FAIL", ""), ',')) {
      std::string Nth = field(Plan, 1, "1+");
      Failures.push_back({field(Plan, 0, ""), std::stol(Nth), Nth.ends_with('+'),
                          static_cast<CUresult>(std::stoi(field(Plan, 2, "999")))});
    }
    std::string Fault = setting("FAKE_CUDA_FAULT", "");
    FaultCode = static_cast<CUresult>(std::stoi(field(Fault, 0, "0")));
    FaultCountdown = std::stol(field(Fault, 1, "1"));
    if (const char *Path = std::getenv("FAKE_CUDA_LOG"))
      Log = std::fopen(Path, "ae");
  }

  size_t MemoryBytes = std::stoull(setting("FAKE_CUDA_MEMORY", "4294967296"));
  int Version = std::stoi(setting("FAKE_CUDA_VERSION", "13000"));
  int AwaitedStarts = std::stoi(setting("FAKE_CUDA_RENDEZVOUS", "0"));
  FILE *Log = nullptr;

  std::mutex Lock; ///< Guards all that changes, in every object of the driver.
  std::condition_variable_any Started;
  bool IsInitialised = false;
  CUresult FaultCode;
  long FaultCountdown;
  std::vector<PlannedFailure> Failures;
  std::vector<CUctx_st> Gpus;
  std::map<CUdeviceptr, Block> Blocks;
  std::map<const char *, size_t> Registered;
  std::set<CUstream> Streams;
};

Machine &machine() {
  static auto *Instance = new Machine;
  return *Instance;
}

thread_local CUcontext Current;

/// What every call returns after the driver's end, or in a forked child.
std::atomic<CUresult> Ended;
void shutDown() { Ended = CUDA_ERROR_DEINITIALIZED; }

CUresult plannedFailure(std::string_view Name) {
  CUresult Result = CUDA_SUCCESS;
  for (PlannedFailure &Plan : machine().Failures) {
    if (Plan.Name != Name)
      continue;
    --Plan.Countdown;
    if (Plan.Countdown == 0 || (Plan.Countdown < 0 && Plan.Repeats))
      Result = Plan.Code;
  }
  return Result;
}

/// Logs a call, then runs its Body under the lock, unless it is to fail.
template <typename Function>
CUresult enter(std::string_view Name, const std::string &Details, Function Body) {
  if (Ended)
    return Ended;
  if (Name.ends_with("_v2"))
    Name.remove_suffix(3);
  std::lock_guard Guard(machine().Lock);
  if (FILE *Log = machine().Log) {
    std::fprintf(Log, "%s%s\n", std::string(Name).c_str(), Details.c_str());
    std::fflush(Log);
  }
  if (CUresult Result = plannedFailure(Name))
    return Result;
  if (!machine().IsInitialised && Name != "cuInit" && Name != "cuDriverGetVersion")
    return CUDA_ERROR_NOT_INITIALIZED;
  return Body();
}

std::string detail(const char *Key, uint64_t Value) {
  return std::string(" ") + Key + "=" + std::to_string(Value);
}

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
    return Owner->Fault ? Owner->Fault : Body();
  });
}

template <typename Type, typename Value> CUresult answer(Type *Out, Value Answer) {
  *Out = static_cast<Type>(Answer);
  return CUDA_SUCCESS;
}

CUresult finishAllWork() {
  for (CUstream Stream : machine().Streams)
    if (Stream->Context == Current)
      Stream->Work->runUntil(Stream->Work->end());
  return Current->Fault;
}

CUresult allocate(Memory Kind, size_t Size, CUdeviceptr *Address) {
  constexpr size_t GarbageBytes = size_t{16} << 20;
  if (Size == 0)
    return CUDA_ERROR_INVALID_VALUE;
  size_t Used = Kind == Memory::Device ? Current->UsedBytes : 0;
  void *Bytes = nullptr;
  if ((Kind != Memory::Global && Kind != Memory::Pinned && Size > machine().MemoryBytes - Used) ||
      posix_memalign(&Bytes, 256, Size) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  std::memset(Bytes, 0xcd, std::min(Size, GarbageBytes));
  Current->UsedBytes += Kind == Memory::Device ? Size : 0;
  bool HostCanRead = Kind == Memory::Pinned || Kind == Memory::Managed;
  *Address = reinterpret_cast<CUdeviceptr>(Bytes) | (HostCanRead ? 0 : DeviceTag);
  machine().Blocks[*Address] = {Current, Kind, static_cast<char *>(Bytes), Size};
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr Address, std::initializer_list<Memory> Kinds) {
  auto Found = machine().Blocks.find(Address);
  if (Found == machine().Blocks.end() || std::ranges::count(Kinds, Found->second.Kind) == 0)
    return CUDA_ERROR_INVALID_VALUE;
  CUresult Result = finishAllWork();
  const Block &Freed = Found->second;
  Freed.Context->UsedBytes -= Freed.Kind == Memory::Device ? Freed.Size : 0;
  std::free(Freed.Bytes);
  machine().Blocks.erase(Found);
  return Result;
}

/// The bytes behind a device range; null unless it lies within one block that the current context
/// can reach.
char *deviceBytes(CUdeviceptr Address, size_t Size) {
  auto After = machine().Blocks.upper_bound(Address);
  if (After == machine().Blocks.begin())
    return nullptr;
  const auto &[Begin, Found] = *std::prev(After);
  if ((Begin & DeviceTag) && Found.Context != Current && !Current->Peers.contains(Found.Context))
    return nullptr;
  size_t Offset = Address - Begin;
  return Offset < Found.Size && Size <= Found.Size - Offset ? Found.Bytes + Offset : nullptr;
}

/// Null for a device address, and for a range that is only partly registered.
template <typename Type> Type *hostBytes(Type *Address, size_t Size) {
  if (reinterpret_cast<CUdeviceptr>(Address) & DeviceTag)
    return nullptr;
  const auto *Begin = static_cast<const char *>(Address);
  auto After = machine().Registered.upper_bound(Begin);
  if (After == machine().Registered.begin())
    return Address;
  const char *End = std::prev(After)->first + std::prev(After)->second;
  return Begin < End && Begin + Size > End ? nullptr : Address;
}

struct Range {
  unsigned MemoryType;
  CUdeviceptr Begin;
  size_t Size;
};

/// All zeros for memory that the driver does not know.
Range rangeAround(CUdeviceptr Address) {
  if (deviceBytes(Address, 1)) {
    const auto &[Begin, Found] = *std::prev(machine().Blocks.upper_bound(Address));
    return {Found.Kind == Memory::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, Begin,
            Found.Size};
  }
  for (const auto &[Pages, Size] : machine().Registered)
    if (auto Begin = reinterpret_cast<CUdeviceptr>(Pages); Address - Begin < Size)
      return {CU_MEMORYTYPE_HOST, Begin, Size};
  return {};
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

/// Reads a kernel's launch bound from its attributes: a format, a name, two bytes, then for
/// format 4 that many more.
unsigned launchBound(std::string_view Attributes) {
  constexpr char SizedFormat = 4;
  constexpr char MaxThreadsAttribute = 5;
  while (Attributes.size() >= 4) {
    size_t Size = Attributes[0] == SizedFormat ? ElfView::records<uint16_t>(Attributes)[1] : 0;
    if (Attributes[1] == MaxThreadsAttribute) {
      auto Bounds = ElfView::records<uint32_t>(Attributes.substr(4, Size));
      return std::min(Bounds.at(0) * Bounds.at(1) * Bounds.at(2), MaxThreads);
    }
    Attributes.remove_prefix(std::min(4 + Size, Attributes.size()));
  }
  return MaxThreads;
}

void loadGlobal(CUmod_st &Module, const ElfView &Cubin, const ElfView::Symbol &Symbol) {
  size_t Size = Symbol.Entry.st_size;
  CUdeviceptr Address = 0;
  if (Module.Globals.contains(Symbol.Name) || allocate(Memory::Global, Size, &Address))
    return;
  char *Bytes = deviceBytes(Address, Size);
  std::memset(Bytes, 0, Size);
  std::string_view Section = Cubin.contents(Cubin.sections()[Symbol.Entry.st_shndx]);
  if (Symbol.Entry.st_value < Section.size())
    Section.copy(Bytes, Size, Symbol.Entry.st_value);
  Module.Globals.try_emplace(std::string(Symbol.Name), Address, Size);
}

CUresult loadCubin(const ElfView &Cubin, CUmodule *Out) {
  constexpr unsigned CudaObject = 13;
  constexpr unsigned EntryFlag = 0x10;
  const Elf64_Ehdr &Header = Cubin.header();
  int Sm = static_cast<int>(Header.e_flags >> (Header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xff);
  if (Sm / 10 != Current->Sm / 10 || Sm > Current->Sm)
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  auto *Module = new CUmod_st{Current};
  for (const ElfView::Symbol &Symbol : Cubin.symbols(SHT_SYMTAB)) {
    if (Symbol.Entry.st_shndx == SHN_UNDEF || Symbol.Entry.st_shndx >= Cubin.sections().size())
      continue;
    unsigned Type = ELF64_ST_TYPE(Symbol.Entry.st_info);
    std::string Name(Symbol.Name);
    if (Type == STT_FUNC && (Symbol.Entry.st_other & EntryFlag))
      Module->Kernels[Name] = {Current, Name, launchBound(Cubin.contents(".nv.info." + Name))};
    else if (Type == STT_OBJECT || Type == CudaObject)
      loadGlobal(*Module, Cubin, Symbol);
  }
  return answer(Out, Module);
}

std::string triple(const char *Key, unsigned X, unsigned Y, unsigned Z) {
  return detail(Key, X) + "," + std::to_string(Y) + "," + std::to_string(Z);
}

struct ErrorText {
  CUresult Code;
  const char *Name;
  const char *Text;
};

CUresult describeError(CUresult Code, const char *ErrorText::*Part, const char **Out) {
#define FAKE_ERROR(Name, Text)                                                                     \
  ErrorText { CUDA_ERROR_##Name, "CUDA_ERROR_" #Name, Text }
  static constexpr std::array Errors = {
      FAKE_ERROR(INVALID_VALUE, "invalid argument"),
      FAKE_ERROR(OUT_OF_MEMORY, "out of memory"),
      FAKE_ERROR(NOT_INITIALIZED, "not initialised"),
      FAKE_ERROR(DEINITIALIZED, "driver shutting down"),
      FAKE_ERROR(NO_DEVICE, "no device"),
      FAKE_ERROR(INVALID_DEVICE, "invalid device number"),
      FAKE_ERROR(INVALID_IMAGE, "invalid image"),
      FAKE_ERROR(INVALID_CONTEXT, "the wrong context is current"),
      FAKE_ERROR(NO_BINARY_FOR_GPU, "no code for the device"),
      FAKE_ERROR(INVALID_HANDLE, "invalid handle"),
      FAKE_ERROR(ILLEGAL_ADDRESS, "illegal address"),
      FAKE_ERROR(CONTEXT_IS_DESTROYED, "the context is destroyed"),
      FAKE_ERROR(ASSERT, "failed assertion"),
      FAKE_ERROR(HOST_MEMORY_ALREADY_REGISTERED, "already registered"),
      FAKE_ERROR(HOST_MEMORY_NOT_REGISTERED, "not registered"),
      FAKE_ERROR(HARDWARE_STACK_ERROR, "stack error"),
      FAKE_ERROR(ILLEGAL_INSTRUCTION, "illegal instruction"),
      FAKE_ERROR(MISALIGNED_ADDRESS, "misaligned address"),
      FAKE_ERROR(LAUNCH_FAILED, "launch failure"),
      FAKE_ERROR(SYSTEM_DRIVER_MISMATCH, "driver mismatch"),
      FAKE_ERROR(UNKNOWN, "unknown error")};
#undef FAKE_ERROR
  const auto *Found = std::ranges::find(Errors, Code, &ErrorText::Code);
  return answer(Out, (Found == Errors.end() ? Errors.back() : *Found).*Part);
}

} // namespace

// The names are cuda.h's, whose macros add the version suffixes.

CUresult cuGetErrorName(CUresult Code, const char **Out) {
  return describeError(Code, &ErrorText::Name, Out);
}

CUresult cuGetErrorString(CUresult Code, const char **Out) {
  return describeError(Code, &ErrorText::Text, Out);
}

CUresult cuDriverGetVersion(int *Out) {
  return enter(__func__, "", [&] { return answer(Out, machine().Version); });
}

CUresult cuInit(unsigned /*Flags*/) {
  return enter(__func__, "", [] {
    if (machine().Gpus.empty())
      return CUDA_ERROR_NO_DEVICE;
    pthread_atfork(nullptr, nullptr, [] { Ended = CUDA_ERROR_NOT_INITIALIZED; });
    std::atexit(shutDown);
    return answer(&machine().IsInitialised, true);
  });
}

// Devices and contexts

CUresult cuDeviceGetCount(int *Out) {
  return enter(__func__, "", [&] { return answer(Out, machine().Gpus.size()); });
}

CUresult cuDeviceGet(CUdevice *Out, int Index) {
  return onDevice(__func__, Index, [&](CUctx_st &) { return answer(Out, Index); });
}

CUresult cuDeviceGetName(char *Name, int Size, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    std::snprintf(Name, Size, "Fake GPU %d", Gpu.Index);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid *Out, CUdevice Device) {
  return onDevice(__func__, Device, [&](CUctx_st &Gpu) {
    for (int Index = 0; char &Byte : Out->bytes)
      Byte = static_cast<char>(0x11 * Index++);
    Out->bytes[0] = static_cast<char>(Gpu.Index);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceCanAccessPeer(int *Out, CUdevice Device, CUdevice Peer) {
  return onDevice(__func__, Device,
                  [&](CUctx_st &) { return answer(Out, arePeers(Device, Peer)); });
}

CUresult cuCtxEnablePeerAccess(CUcontext Peer, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("peer", Peer->Index), [&] {
    if (!arePeers(Current->Index, Peer->Index))
      return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    return Current->Peers.insert(Peer).second ? CUDA_SUCCESS
                                              : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  });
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
      return answer(Out, Multiprocessors);
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return answer(Out, 32);
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return answer(Out, MaxThreads);
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return answer(Out, INT32_MAX);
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

CUresult cuCtxSetLimit(CUlimit Limit, size_t Bytes) {
  constexpr size_t MaxStackBytes = size_t{512} << 10;
  return inContext(__func__, Current, detail("limit", Limit) + detail("bytes", Bytes), [&] {
    return Limit == CU_LIMIT_STACK_SIZE && Bytes > MaxStackBytes ? CUDA_ERROR_INVALID_VALUE
                                                                 : CUDA_SUCCESS;
  });
}

// Modules

CUresult cuModuleLoadData(CUmodule *Out, const void *Image) {
  return inContext(__func__, Current, "", [&] {
    // The call has no size, so the file's own offsets are trusted.
    std::optional<ElfView> Cubin = ElfView::open(Image, INT32_MAX);
    if (!Cubin || Cubin->header().e_machine != EM_CUDA)
      return CUDA_ERROR_INVALID_IMAGE;
    return loadCubin(*Cubin, Out);
  });
}

CUresult cuModuleUnload(CUmodule Module) {
  return inContext(__func__, Module->Context, "", [&] {
    for (const auto &[Name, Global] : Module->Globals)
      release(Global.first, {Memory::Global});
    delete Module;
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Size, CUmodule Module, const char *Name) {
  return inContext(__func__, Module->Context, std::string(" name=") + Name, [&] {
    auto Found = Module->Globals.find(Name);
    if (Found == Module->Globals.end())
      return CUDA_ERROR_NOT_FOUND;
    if (Size)
      *Size = Found->second.second;
    return answer(Address, Found->second.first);
  });
}

CUresult cuModuleGetFunction(CUfunction *Out, CUmodule Module, const char *Name) {
  return inContext(__func__, Module->Context, std::string(" name=") + Name, [&] {
    auto Found = Module->Kernels.find(Name);
    return Found == Module->Kernels.end() ? CUDA_ERROR_NOT_FOUND : answer(Out, &Found->second);
  });
}

CUresult cuFuncGetAttribute(int *Out, CUfunction_attribute Attribute, CUfunction Kernel) {
  return inContext(__func__, Kernel->Context, "", [&] {
    if (Attribute != CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
      return CUDA_ERROR_INVALID_VALUE;
    return answer(Out, Kernel->MaxThreads);
  });
}

CUresult cuFuncSetAttribute(CUfunction Kernel, CUfunction_attribute Attribute, int Value) {
  return inContext(__func__, Kernel->Context, "", [&] {
    if (Attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || Value < 0 ||
        Value > MaxSharedBytes)
      return CUDA_ERROR_INVALID_VALUE;
    return answer(&Kernel->SharedLimit, Value);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *Out, CUfunction Kernel, int Threads,
                                                     size_t SharedBytes) {
  return inContext(__func__, Kernel->Context, "", [&] {
    if (Threads <= 0)
      return CUDA_ERROR_INVALID_VALUE;
    int ByMemory = static_cast<int>(MaxSharedBytes / std::max<size_t>(SharedBytes, 1));
    return answer(Out, std::min({32, 2048 / Threads, ByMemory}));
  });
}

// Memory

CUresult cuMemAlloc(CUdeviceptr *Out, size_t Size) {
  return inContext(__func__, Current, detail("bytes", Size),
                   [&] { return allocate(Memory::Device, Size, Out); });
}

CUresult cuMemAllocManaged(CUdeviceptr *Out, size_t Size, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("bytes", Size),
                   [&] { return allocate(Memory::Managed, Size, Out); });
}

CUresult cuMemHostAlloc(void **Out, size_t Size, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("bytes", Size), [&] {
    CUdeviceptr Address = 0;
    if (CUresult Result = allocate(Memory::Pinned, Size, &Address))
      return Result;
    return answer(Out, deviceBytes(Address, Size));
  });
}

CUresult cuMemFree(CUdeviceptr Address) {
  return inContext(__func__, Current, "",
                   [&] { return release(Address, {Memory::Device, Memory::Managed}); });
}

CUresult cuMemFreeHost(void *Address) {
  return inContext(__func__, Current, "", [&] {
    return release(reinterpret_cast<CUdeviceptr>(Address), {Memory::Pinned});
  });
}

CUresult cuMemHostRegister(void *Address, size_t Size, unsigned /*Flags*/) {
  return inContext(__func__, Current, detail("bytes", Size), [&] {
    const auto *Begin = static_cast<const char *>(Address);
    for (const auto &[Other, OtherSize] : machine().Registered)
      if (Begin < Other + OtherSize && Other < Begin + Size)
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    return answer(&machine().Registered[Begin], Size);
  });
}

CUresult cuMemHostUnregister(void *Address) {
  return inContext(__func__, Current, "", [&] {
    if (machine().Registered.erase(static_cast<const char *>(Address)) == 0)
      return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    return finishAllWork();
  });
}

CUresult cuPointerGetAttributes(unsigned Count, CUpointer_attribute *Attributes, void **Values,
                                CUdeviceptr Address) {
  return inContext(__func__, Current, "", [&] {
    Range Found = rangeAround(Address);
    for (unsigned Index = 0; Index < Count; ++Index) {
      if (Attributes[Index] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
        *static_cast<unsigned *>(Values[Index]) = Found.MemoryType;
      else if (Attributes[Index] == CU_POINTER_ATTRIBUTE_DEVICE_POINTER)
        *static_cast<CUdeviceptr *>(Values[Index]) = Found.MemoryType ? Address : 0;
      else if (Attributes[Index] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
        *static_cast<CUdeviceptr *>(Values[Index]) = Found.Begin;
      else if (Attributes[Index] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
        *static_cast<size_t *>(Values[Index]) = Found.Size;
      else
        return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
  });
}

// Streams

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
                        unsigned SharedBytes, CUstream Stream, void ** /*Arguments*/,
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
    return defer(Stream, [Context = Current] {
      if (--machine().FaultCountdown == 0)
        Context->Fault = machine().FaultCode;
    });
  });
}

CUresult cuStreamQuery(CUstream Stream) {
  return inContext(__func__, Stream->Context, "",
                   [&] { return Stream->Work->query(Stream->Work->end()); });
}

CUresult cuStreamSynchronize(CUstream Stream) {
  return inContext(__func__, Stream->Context, "", [&] {
    Stream->Work->runUntil(Stream->Work->end());
    return Current->Fault;
  });
}

// Events

CUresult cuEventCreate(CUevent *Out, unsigned /*Flags*/) {
  return inContext(__func__, Current, "", [&] {
    return answer(Out, new CUevent_st{Current, std::make_shared<Timeline>(Timeline{Current})});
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
    Event->Work = Stream->Work;
    return answer(&Event->Point, Stream->Work->end());
  });
}

CUresult cuEventQuery(CUevent Event) {
  return inContext(__func__, Event->Context, "", [&] { return Event->Work->query(Event->Point); });
}

CUresult cuStreamWaitEvent(CUstream Stream, CUevent Event, unsigned /*Flags*/) {
  return inContext(__func__, Stream->Context, "", [&] {
    return defer(Stream, [Awaited = *Event] { Awaited.Work->runUntil(Awaited.Point); });
  });
}
