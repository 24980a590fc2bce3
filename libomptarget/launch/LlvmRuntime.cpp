#include "libomptarget/launch/LlvmRuntime.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/launch/Kernel.h"

#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cstring>

namespace ferry {
namespace {

using llvm19::Mode;

constexpr uint32_t WarpSize = 32;
constexpr uint32_t WarpsPerMultiprocessor = 64;
constexpr int32_t UsualThreads = 128;
constexpr uint64_t UsualTeams = 3200;
constexpr uint64_t TicksPerSecond = 1'000'000'000;
constexpr size_t SlotsOffset = 256;

uint32_t chooseThreads(const Kernel &Code, const GridRequest &Request) {
  uint32_t Most = std::min(Code.Traits.MaxThreads, Code.Limits.MaxThreads);
  if (Request.Threads)
    return std::min(Request.Threads + (Code.Llvm.Execution == Mode::Generic ? WarpSize : 0), Most);
  uint32_t Threads = std::min(Code.Traits.DefaultThreads, Most);
  if (Code.Llvm.Execution != Mode::Spmd || Request.Teams || !Request.TripCount)
    return Threads;
  // Too short a loop for the usual grid keeps its teams, and has smaller ones.
  uint64_t Share = std::bit_ceil(llvm::divideCeil(Request.TripCount, UsualTeams));
  return std::min<uint64_t>(Threads, std::max<uint64_t>(Share, WarpSize));
}

} // namespace

Grid chooseLlvmGrid(const Kernel &Code, const GridRequest &Request) {
  uint32_t Threads = chooseThreads(Code, Request);
  if (Request.Teams)
    return {std::min(Request.Teams, Code.Limits.MaxTeams), Threads};
  uint64_t Teams = Request.TripCount ? Request.TripCount : UsualTeams;
  if (Request.TripCount && Code.Llvm.Execution == Mode::Spmd)
    Teams = llvm::divideCeil(Teams, Threads);
  return {static_cast<uint32_t>(std::min(Teams, UsualTeams)), Threads};
}

llvm::Error LlvmRuntime::check(const ImageSymbols &Symbols) {
  if (!Symbols.defines(llvm19::PoolTrackerName))
    return makeError("it holds the GPU runtime of an LLVM other than 19; compile with ferry-cc or "
                     "ferry-c++");
  if (Symbols.defines(llvm19::RpcClientName))
    return makeError("it uses LLVM's C library for GPUs, whose calls to the host Ferry does not "
                     "serve; compile with ferry-cc or ferry-c++");
  return llvm::Error::success();
}

LlvmRuntime::~LlvmRuntime() {
  for (const auto &[Owner, Each] : Blocks)
    if (Each.Address)
      Target.release(Each.Address, Each.Bytes);
}

llvm::Expected<llvm19::DeviceEnvironment>
LlvmRuntime::prepare(const abi::DeviceEnvironment &Environment) {
  const Settings &Options = Target.options();
  const Plugin &Driver = Target.plugin();
  if (Options.HeapBytes && Driver->setHeapSize)
    if (llvm::Error Err = Target.check(Driver->setHeapSize(Target.handle(), *Options.HeapBytes)))
      return Err;
  return llvm19::DeviceEnvironment{
      .DeviceCount = static_cast<uint32_t>(Environment.DeviceCount),
      .DeviceNumber = static_cast<uint32_t>(Environment.DeviceNumber),
      .SharedBytes = static_cast<uint32_t>(Options.SharedBytes.value_or(0)),
      .ClockFrequency = TicksPerSecond,
      .ResidentWarps = Target.info().Multiprocessors * WarpsPerMultiprocessor};
}

void LlvmRuntime::describe(const ImageSymbols &Symbols, Kernel &Into) {
  Into.Llvm.Runtime = this;
  llvm19::KernelEnvironment Stored{};
  llvm::StringRef Bytes =
      Symbols.initialValue(std::string(Into.Name) + llvm19::KernelEnvironmentSuffix);
  if (Bytes.size() < sizeof Stored) {
    Into.Traits.Shape = abi::KernelShape::Bare;
    return;
  }
  std::memcpy(&Stored, Bytes.data(), sizeof Stored);
  Into.Traits.Shape =
      Stored.Execution == Mode::Spmd ? abi::KernelShape::ThreadLoop : abi::KernelShape::TeamLoop;
  Into.Traits.MaxThreads = Stored.MaxThreads > 0 ? Stored.MaxThreads : INT32_MAX;
  Into.Traits.DefaultThreads = std::max(Stored.MinThreads, UsualThreads);
  Into.Llvm.Execution = Stored.Execution;
  Into.Llvm.ReductionBytes = uint64_t{Stored.SlotBytes} * Stored.Slots;
}

LlvmRuntime::Block &LlvmRuntime::blockOf(const Queue &Owner) {
  std::lock_guard Held(Mutex);
  return Blocks[&Owner];
}

llvm::Expected<void *> LlvmRuntime::launchEnvironment(Queue &Through, uint64_t ReductionBytes) {
  // Such a kernel never reads it, but takes it by reference, so it must not be null.
  if (ReductionBytes == 0)
    return reinterpret_cast<void *>(UINTPTR_MAX);
  Block &Own = blockOf(Through);
  const size_t Bytes = SlotsOffset + ReductionBytes;
  if (Bytes <= Own.Bytes)
    return Own.Address;

  if (Own.Address)
    Through.releaseWhenDone(Own.Address, Own.Bytes);
  Own = {};
  if (llvm::Error Err = Target.allocate(Bytes).moveInto(Own.Address))
    return withContext(std::move(Err), "cannot allocate the scratch memory of its reduction");
  Own.Bytes = Bytes;
  llvm19::LaunchEnvironment Fresh = {.Slots = static_cast<char *>(Own.Address) + SlotsOffset};
  if (llvm::Error Err = Through.uploadTemporary(Own.Address, &Fresh, sizeof Fresh))
    return Err;
  return Own.Address;
}

} // namespace ferry
