#include "test/unit/host/MockGpu.h"

#include "libomptarget/image/ImageSymbols.h"

#include <gtest/gtest.h>

#include <cstring>
#include <utility>

namespace {

thread_local size_t NewCalls = 0;

/// What the mock allocates while one of these lives is not counted.
struct Uncounted {
  size_t Before = NewCalls;
  ~Uncounted() { NewCalls = Before; }
};

} // namespace

[[gnu::noinline]] void *operator new(size_t Size) {
  ++NewCalls;
  return std::malloc(Size);
}
[[gnu::noinline]] void operator delete(void *Address) noexcept { std::free(Address); }
[[gnu::noinline]] void operator delete(void *Address, size_t) noexcept { std::free(Address); }

struct ferry_device {};
struct ferry_module {
  ferry::ImageSymbols Symbols;
  std::map<std::string, void *> Globals;
};
struct ferry_queue {
  std::vector<std::function<void()>> Work;
  bool HasKernel = false;
  uint32_t LastTicket = 0;
};

namespace ferry::test {
namespace {

MockGpu *Gpu = nullptr;
thread_local const char *LastError = "";

ferry_status failWith(ferry_status Status, const char *Why) {
  LastError = Why;
  return Status;
}

ferry_status allocate(ferry_device *, ferry_memory_kind Kind, size_t Size, void **Address) {
  if (Size > Gpu->LargestAllocation)
    return failWith(FERRY_OUT_OF_MEMORY, "out of memory");
  *Address = std::aligned_alloc(256, (Size + 255) / 256 * 256);
  std::memset(*Address, 0xCD, Size);
  std::lock_guard Held(Gpu->Mutex);
  Gpu->Allocations[reinterpret_cast<uintptr_t>(*Address)] = {Size, Kind};
  return FERRY_OK;
}

ferry_status release(ferry_device *, ferry_memory_kind, void *Address) {
  std::lock_guard Held(Gpu->Mutex);
  EXPECT_EQ(Gpu->Allocations.erase(reinterpret_cast<uintptr_t>(Address)), 1U);
  std::free(Address);
  return FERRY_OK;
}

ferry_status describe(int32_t, ferry_device_info *Info) {
  *Info = {Info->Size, FERRY_DEVICE_GPU, "Mock", "sm_90", 64 << 20, 4, 32, 1024, INT32_MAX};
  return FERRY_OK;
}

ferry_status loadImage(ferry_device *, const void *Image, size_t Size, ferry_module **Module) {
  *Module = new ferry_module{
      llvm::cantFail(ImageSymbols::read({static_cast<const char *>(Image), Size})), {}};
  for (llvm::StringRef Name : (*Module)->Symbols.byPriority("")) {
    llvm::StringRef Value = (*Module)->Symbols.initialValue(Name);
    void *&Address = (*Module)->Globals[Name.str()];
    allocate(nullptr, FERRY_MEMORY_DEVICE, Value.size(), &Address);
    std::memcpy(Address, Value.data(), Value.size());
  }
  std::lock_guard Held(Gpu->Mutex);
  Gpu->Globals = (*Module)->Globals;
  ++Gpu->Modules;
  return FERRY_OK;
}

ferry_status unloadImage(ferry_module *Module) {
  for (auto &[Name, Address] : Module->Globals)
    release(nullptr, FERRY_MEMORY_DEVICE, Address);
  delete Module;
  --Gpu->Modules;
  return FERRY_OK;
}

ferry_status findGlobal(ferry_module *Module, const char *Name, void **Address, size_t *) {
  if (!Module->Globals.contains(Name))
    return failWith(FERRY_NOT_FOUND, "no such global");
  *Address = Module->Globals.at(Name);
  return FERRY_OK;
}

ferry_status copy(ferry_queue *Queue, ferry_direction Direction, void *To, const void *From,
                  size_t Size) {
  EXPECT_EQ(Gpu->owns(FERRY_MEMORY_DEVICE, To, Size), Direction != FERRY_TO_HOST);
  EXPECT_EQ(Gpu->owns(FERRY_MEMORY_DEVICE, From, Size), Direction != FERRY_TO_DEVICE);
  Gpu->Uploads += Direction == FERRY_TO_DEVICE;
  Gpu->Downloads += Direction == FERRY_TO_HOST;
  Queue->Work.emplace_back([=] {
    if (Gpu->BeforeCopy)
      Gpu->BeforeCopy(Direction);
    std::memcpy(To, From, Size);
  });
  return FERRY_OK;
}

void checkParcel(const abi::LaunchBlock &Block, uint32_t Teams, ferry_queue &Queue) {
  auto Bits = reinterpret_cast<uintptr_t>(Block.Parcel) | reinterpret_cast<uintptr_t>(Block.Inbox) |
              reinterpret_cast<uintptr_t>(Block.Outbox) | Block.InBytes | Block.OutOffset |
              Block.OutBytes;
  EXPECT_EQ(Bits % abi::ParcelAlignment, 0U);
  uint32_t Size = std::max<uint32_t>(Block.InBytes, Block.OutOffset + Block.OutBytes);
  EXPECT_LE(Size, abi::MaxParcelBytes);
  EXPECT_LE(Teams, abi::MaxParcelTeams);
  EXPECT_TRUE(Gpu->owns(FERRY_MEMORY_DEVICE, Block.Parcel, Size));
  EXPECT_TRUE(Gpu->owns(FERRY_MEMORY_DEVICE, Block.Counters, abi::CounterBytes));
  EXPECT_TRUE(Block.Inbox ? Gpu->owns(FERRY_MEMORY_PINNED, Block.Inbox, Block.InBytes)
                          : Block.InBytes <= abi::InlineParcelBytes);
  EXPECT_TRUE(!Block.OutBytes || Gpu->owns(FERRY_MEMORY_PINNED, Block.Outbox, Block.OutBytes));
  EXPECT_NE(Block.Ticket, 0U);
  EXPECT_NE(Block.Ticket, std::exchange(Queue.LastTicket, Block.Ticket));
}

void run(const KernelBody &Body, const KernelCall &Call) {
  const abi::LaunchBlock &Block = Call.Block;
  auto *Parcel = static_cast<char *>(Block.Parcel);
  if (Block.InBytes)
    std::memcpy(Parcel, Block.Inbox ? Block.Inbox : Block.Inline, Block.InBytes);
  Body(Call);
  if (Block.OutBytes)
    std::memcpy(Block.Outbox, Parcel + Block.OutOffset, Block.OutBytes);
}

ferry_status launch(ferry_queue *Queue, ferry_kernel *Kernel, const ferry_launch *Launch) {
  Uncounted Own;
  KernelCall Call{.Teams = Launch->Teams[0], .Threads = Launch->Threads[0]};
  for (uint32_t Index = 0; Index < Launch->ArgumentCount; ++Index) {
    EXPECT_EQ(Launch->ArgumentSizes[Index], Index == 0 ? sizeof Call.Block : sizeof(void *));
    if (Index == 0)
      std::memcpy(&Call.Block, Launch->Arguments[0], sizeof Call.Block);
    else
      Call.Arguments.push_back(*static_cast<void **>(Launch->Arguments[Index]));
  }
  if (Call.Block.InBytes || Call.Block.OutBytes)
    checkParcel(Call.Block, Call.Teams, *Queue);
  Queue->HasKernel = true;
  Queue->Work.emplace_back([=] { run(*reinterpret_cast<KernelBody *>(Kernel), Call); });
  return FERRY_OK;
}

ferry_status wait(ferry_queue *Queue) {
  Uncounted Own;
  ++Gpu->Waits;
  if (std::exchange(Queue->HasKernel, false) && Gpu->KernelsFault)
    return failWith(FERRY_KERNEL_FAULT, "an illegal address");
  for (const auto &Step : std::exchange(Queue->Work, {}))
    Step();
  return FERRY_OK;
}

ferry_plugin makeTable() {
  auto Ignore = [](auto...) { return FERRY_OK; };
  auto Unsupported = [](auto...) { return failWith(FERRY_UNSUPPORTED, "not in the mock"); };
  return {
      .Size = sizeof(ferry_plugin),
      .Version = FERRY_PLUGIN_VERSION,
      .Name = "MOCK",
      .lastError = [] { return LastError; },
      .discover =
          [](int32_t *Count) { return ++Gpu->Discoveries, *Count = Gpu->DeviceCount, FERRY_OK; },
      .describe = describe,
      .rateImage =
          [](int32_t, const void *, size_t, int32_t *Rank) {
            *Rank = 1;
            return Gpu->RejectsImages ? failWith(FERRY_UNSUPPORTED, "built for sm_70") : FERRY_OK;
          },
      .openDevice =
          [](int32_t, ferry_device **Device) {
            static ferry_device Only;
            *Device = &Only;
            ++Gpu->Starts;
            return Gpu->FailsToStart ? failWith(FERRY_FAILED, "the GPU is busy") : FERRY_OK;
          },
      .closeDevice = Ignore,
      .loadImage = loadImage,
      .unloadImage = unloadImage,
      .findGlobal = findGlobal,
      .findKernel =
          [](ferry_module *, const char *Name, ferry_kernel **Kernel) {
            *Kernel = reinterpret_cast<ferry_kernel *>(&Gpu->Kernels.at(Name));
            return FERRY_OK;
          },
      .maxThreads = [](ferry_kernel *, uint32_t *Threads) { return *Threads = 1024, FERRY_OK; },
      .residentTeams = [](ferry_kernel *, uint32_t Threads, uint32_t,
                          uint32_t *Teams) { return *Teams = 4 * 2048 / Threads, FERRY_OK; },
      .allocate = allocate,
      .release = release,
      .pin = Unsupported,
      .unpin = Ignore,
      .createQueue = [](ferry_device *,
                        ferry_queue **Queue) { return *Queue = new ferry_queue, FERRY_OK; },
      .destroyQueue = [](ferry_queue *Queue) { return delete Queue, FERRY_OK; },
      .copy = copy,
      .fill =
          [](ferry_queue *Queue, void *To, uint8_t Byte, size_t Size) {
            Queue->Work.emplace_back([=] { std::memset(To, Byte, Size); });
            return FERRY_OK;
          },
      .launch = launch,
      .wait = wait,
      .poll = wait,
      // Recording finishes the queue's work, so every event has happened.
      .createEvent =
          [](ferry_device *, ferry_event **Event) {
            return *Event = reinterpret_cast<ferry_event *>(Gpu), FERRY_OK;
          },
      .destroyEvent = Ignore,
      .recordEvent = [](ferry_queue *Queue, ferry_event *) { return wait(Queue); },
      .queueAfter = Ignore,
      .waitEvent = Ignore,
      .createTimer =
          [](ferry_device *, ferry_timer **Timer) {
            ++Gpu->Timers;
            return *Timer = reinterpret_cast<ferry_timer *>(Gpu), FERRY_OK;
          },
      .destroyTimer = Ignore,
      .timeNext = Ignore,
      .readTimer =
          [](ferry_timer *, uint64_t *Begin, uint64_t *End) {
            return *Begin = 1, *End = 1 + MockGpu::TimerNanoseconds, FERRY_OK;
          },
  };
}

} // namespace

MockGpu::MockGpu() { Gpu = this; }

MockGpu::~MockGpu() {
  for (auto &[Address, Allocation] : Allocations)
    std::free(reinterpret_cast<void *>(Address));
  Gpu = nullptr;
}

const ferry_plugin &MockGpu::table() {
  static const ferry_plugin Table = makeTable();
  return Table;
}

bool MockGpu::owns(ferry_memory_kind Kind, const void *Address, size_t Size) {
  auto Begin = reinterpret_cast<uintptr_t>(Address);
  std::lock_guard Held(Mutex);
  auto Found = Allocations.upper_bound(Begin);
  if (Found == Allocations.begin())
    return false;
  --Found;
  auto [Bytes, FoundKind] = Found->second;
  return FoundKind == Kind && Begin + Size <= Found->first + Bytes;
}

size_t heapAllocations() { return NewCalls; }

} // namespace ferry::test
