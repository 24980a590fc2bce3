#include "test/unit/device/MockPlugin.h"

#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <sys/mman.h>

struct ferry_device {};

struct ferry_queue {
  std::deque<std::function<void()>> Work;
  uint64_t Done = 0;
  bool Faulted = false;

  void runUntil(uint64_t Position) {
    for (; Done < Position; ++Done, Work.pop_front())
      Work.front()();
  }
  uint64_t end() const { return Done + Work.size(); }
};

struct ferry_event {
  ferry_queue *Queue = nullptr;
  uint64_t Position = 0;

  void reach() const {
    if (Queue)
      Queue->runUntil(Position);
  }
};

namespace ferry::test {
namespace {

MockPlugin *Mock = nullptr;
thread_local const char *LastError = "";

ferry_status fail(ferry_status Status, const char *Cause) {
  LastError = Cause;
  return Status;
}

} // namespace

struct MockCalls {
  using Allocation = MockPlugin::Allocation;
  using PinnedRange = MockPlugin::PinnedRange;

  static std::unique_lock<std::mutex> lock() { return std::unique_lock(Mock->Mutex); }

  static PinnedRange *findOverlap(HostRange Range) {
    for (auto &[Begin, Held] : Mock->Pinned)
      if (Held.Range.overlaps(Range))
        return &Held;
    return nullptr;
  }

  static bool covers(const PinnedRange &Held, HostRange Range) {
    return Held.Range.Begin <= Range.Begin && Range.End <= Held.Range.End;
  }

  static size_t &bytesHeld(ferry_memory_kind Kind) {
    return Kind == FERRY_MEMORY_PINNED ? Mock->Seen.PinnedBytes : Mock->Seen.DeviceBytes;
  }

  template <typename Handle> static ferry_status create(Handle **Result) {
    const auto Lock = lock();
    ++Mock->LiveHandles;
    Mock->Seen.Opens += std::is_same_v<Handle, ferry_device>;
    Mock->Seen.Queues += std::is_same_v<Handle, ferry_queue>;
    *Result = new Handle;
    return FERRY_OK;
  }

  template <typename Handle> static ferry_status destroy(Handle *Unwanted) {
    const auto Lock = lock();
    --Mock->LiveHandles;
    delete Unwanted;
    return FERRY_OK;
  }

  static ferry_status openDevice(int32_t, ferry_device **Device) {
    if (Mock->OnOpen)
      Mock->OnOpen();
    return create(Device);
  }

  static ferry_status setStackSize(ferry_device *, size_t Bytes) {
    if (Bytes > 1 << 20)
      return fail(FERRY_FAILED, "invalid value");
    const auto Lock = lock();
    Mock->Seen.StackBytes = Bytes;
    return FERRY_OK;
  }

  static ferry_status allocate(ferry_device *, ferry_memory_kind Kind, size_t Size,
                               void **Address) {
    const auto Lock = lock();
    const size_t Capacity =
        Kind == FERRY_MEMORY_PINNED ? Mock->PinnedCapacity : Mock->DeviceCapacity;
    if (Size > Capacity - bytesHeld(Kind))
      return fail(FERRY_OUT_OF_MEMORY, "no memory");
    *Address = mmap(nullptr, Size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    std::memset(*Address, 0xAB, std::min<size_t>(Size, 16 << 10));
    bytesHeld(Kind) += Size;
    ++Mock->Seen.Allocations;
    Mock->Allocations[*Address] = {Size, Kind};
    if (const HostRange Range = HostRange::of(*Address, Size); Kind == FERRY_MEMORY_PINNED)
      Mock->Pinned[Range.Begin] = {Range, true};
    return FERRY_OK;
  }

  static void dropPinned(void *Address) {
    const auto Entry = Mock->Pinned.extract(reinterpret_cast<uintptr_t>(Address));
    ASSERT_TRUE(Entry) << "the address is not pinned";
    EXPECT_EQ(Entry.mapped().CopiesInFlight, 0U) << "a copy still uses the pinned memory";
    Mock->Seen.PinnedBytes -= Entry.mapped().Range.size();
  }

  static ferry_status release(ferry_device *, ferry_memory_kind Kind, void *Address) {
    const auto Lock = lock();
    const Allocation Block = Mock->Allocations.at(Address);
    EXPECT_EQ(Block.Kind, Kind);
    Mock->Allocations.erase(Address);
    if (Kind == FERRY_MEMORY_PINNED)
      dropPinned(Address);
    else
      Mock->Seen.DeviceBytes -= Block.Size;
    munmap(Address, Block.Size);
    return FERRY_OK;
  }

  static ferry_status pin(ferry_device *, void *Address, size_t Size) {
    const auto Lock = lock();
    const HostRange Range = HostRange::of(Address, Size);
    EXPECT_EQ(Range.outerPages().size(), Size) << "pins cover whole pages";
    ++Mock->Seen.PinCalls;
    if (findOverlap(Range))
      return fail(FERRY_FAILED, "already pinned");
    if (Size > Mock->PinnedCapacity - Mock->Seen.PinnedBytes)
      return fail(FERRY_OUT_OF_MEMORY, "no memory");
    madvise(Address, Size, MADV_DONTFORK);
    Mock->Pinned[Range.Begin] = {Range, false};
    Mock->Seen.PinnedBytes += Size;
    ++Mock->Seen.Pins;
    return FERRY_OK;
  }

  static ferry_status unpin(ferry_device *, void *Address) {
    const auto Lock = lock();
    dropPinned(Address);
    --Mock->Seen.Pins;
    return FERRY_OK;
  }

  static int isPinned(ferry_device *, const void *Address, size_t Size) {
    const auto Lock = lock();
    const HostRange Range = HostRange::of(Address, Size);
    const PinnedRange *Held = findOverlap(Range);
    return Held && covers(*Held, Range);
  }

  static ferry_status copy(ferry_queue *Queue, ferry_direction Direction, void *Destination,
                           const void *Source, size_t Size) {
    const auto Lock = lock();
    ++Mock->Seen.Copies;
    if (Direction == FERRY_WITHIN_DEVICE) {
      Queue->Work.emplace_back([=] { std::memcpy(Destination, Source, Size); });
      return FERRY_OK;
    }
    const HostRange Host = HostRange::of(Direction == FERRY_TO_HOST ? Destination : Source, Size);
    PinnedRange *Held = findOverlap(Host);
    if (Held && !covers(*Held, Host))
      return fail(FERRY_FAILED, "the copy crosses the edge of pinned memory");
    Mock->Seen.PageableCopies += !Held;
    Mock->Seen.BytesThroughPins += Held && !Held->IsAllocation ? Size : 0;
    if (Held)
      ++Held->CopiesInFlight;
    Queue->Work.emplace_back([=] {
      std::memcpy(Destination, Source, Size);
      if (Held)
        --Held->CopiesInFlight;
    });
    return FERRY_OK;
  }

  static ferry_status fill(ferry_queue *Queue, void *Destination, uint8_t Byte, size_t Size) {
    const auto Lock = lock();
    Queue->Work.emplace_back([=] { std::memset(Destination, Byte, Size); });
    return FERRY_OK;
  }

  static ferry_status launch(ferry_queue *Queue, ferry_kernel *, const ferry_launch *) {
    const auto Lock = lock();
    Queue->Work.emplace_back([=] { Queue->Faulted = Mock->KernelsFault; });
    return FERRY_OK;
  }

  static ferry_status statusOf(const ferry_queue &Queue) {
    return Queue.Faulted ? fail(FERRY_KERNEL_FAULT, "illegal address") : FERRY_OK;
  }

  static ferry_status wait(ferry_queue *Queue) {
    const auto Lock = lock();
    ++Mock->Seen.Waits;
    if (Mock->FailingWaits > 0) {
      --Mock->FailingWaits;
      return fail(FERRY_FAILED, "the wait failed");
    }
    Queue->runUntil(Queue->end());
    return statusOf(*Queue);
  }

  static ferry_status recordEvent(ferry_queue *Queue, ferry_event *Event) {
    const auto Lock = lock();
    *Event = {Queue, Queue->end()};
    return FERRY_OK;
  }

  static ferry_status waitEvent(ferry_event *Event) {
    const auto Lock = lock();
    Event->reach();
    return Event->Queue ? statusOf(*Event->Queue) : FERRY_OK;
  }
};

const ferry_plugin &MockPlugin::table() {
  static constexpr ferry_plugin Table = [] {
    ferry_plugin Calls{
        .Size = sizeof(ferry_plugin), .Version = FERRY_PLUGIN_VERSION, .Name = "MOCK"};
    Calls.lastError = [] { return LastError; };
    Calls.openDevice = MockCalls::openDevice;
    Calls.closeDevice = MockCalls::destroy;
    Calls.setStackSize = MockCalls::setStackSize;
    Calls.allocate = MockCalls::allocate;
    Calls.release = MockCalls::release;
    Calls.pin = MockCalls::pin;
    Calls.unpin = MockCalls::unpin;
    Calls.isPinned = MockCalls::isPinned;
    Calls.createQueue = [](ferry_device *, ferry_queue **Queue) {
      return MockCalls::create(Queue);
    };
    Calls.destroyQueue = MockCalls::destroy;
    Calls.copy = MockCalls::copy;
    Calls.fill = MockCalls::fill;
    Calls.launch = MockCalls::launch;
    Calls.wait = MockCalls::wait;
    Calls.createEvent = [](ferry_device *, ferry_event **Event) {
      return MockCalls::create(Event);
    };
    Calls.destroyEvent = MockCalls::destroy;
    Calls.recordEvent = MockCalls::recordEvent;
    Calls.waitEvent = MockCalls::waitEvent;
    return Calls;
  }();
  return Table;
}

MockPlugin::MockPlugin() { Mock = this; }

MockPlugin::~MockPlugin() {
  EXPECT_EQ(LiveHandles, 0U);
  EXPECT_EQ(Allocations.size(), 0U);
  EXPECT_EQ(Pinned.size(), 0U);
  Mock = nullptr;
}

ferry_device_info MockPlugin::info() const {
  return {.Size = sizeof(ferry_device_info),
          .Kind = FERRY_DEVICE_GPU,
          .Name = "Mock GPU",
          .MemoryBytes = DeviceCapacity,
          .NeedsWaits = NeedsWaits};
}

MockPlugin::Counts MockPlugin::counts() {
  const std::scoped_lock Lock(Mutex);
  return Seen;
}

} // namespace ferry::test
