#include "libomptarget/device/Device.h"

#include "abi/KernelAbi.h"
#include "libomptarget/device/CudaUsers.h"
#include "libomptarget/device/MemoryPool.h"
#include "libomptarget/device/Pins.h"
#include "libomptarget/device/QueueSet.h"
#include "libomptarget/trace/Stream.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <map>

namespace ferry {
namespace {

constexpr size_t TrackedAlignment = 256;
constexpr size_t PinnedCacheBytes = 64 << 20;
/// Small, because other processes cannot make Ferry give it back.
constexpr size_t DeviceCacheBytes = 256 << 20;

/// A threshold says that the user wants the pool all the same.
bool hasRival(const Device &Target) {
  const Settings &Options = Target.options();
  return Target.plugin()->trim && Options.uses(Trick::Pool) && !Options.PoolThreshold &&
         programMayAllocateWithCuda();
}

MemoryPool::Limits deviceLimits(const Settings &Options, bool HasRival) {
  if (HasRival)
    return {.LargestPooled = abi::MaxParcelBytes, .CachedBytes = 0, .KeepsLeastSlabs = false};
  return {.LargestPooled = Options.uses(Trick::Pool) ? Options.PoolThreshold.value_or(SIZE_MAX) : 0,
          .CachedBytes = DeviceCacheBytes};
}

llvm::Expected<ferry_device *> openAndConfigure(const Plugin &Driver, int32_t Index,
                                                const Settings &Options) {
  ferry_device *Opened = nullptr;
  if (llvm::Error Err = Driver.check(Driver->openDevice(Index, &Opened)))
    return Err;
  const uint64_t StackBytes = Options.StackBytes.value_or(0);
  if (StackBytes == 0)
    return Opened;
  if (llvm::Error Err = Driver.check(Driver->setStackSize(Opened, StackBytes))) {
    Driver->closeDevice(Opened);
    return withContext(std::move(Err), "its threads cannot have stacks of " +
                                           formatBytes(StackBytes) +
                                           "; lower LIBOMPTARGET_STACK_SIZE");
  }
  return Opened;
}

} // namespace

struct Device::Parts {
  struct TrackedBlock {
    ferry_memory_kind Kind;
    size_t Size; ///< As it was asked for.

    size_t pooledSize() const { return std::max(Size, TrackedAlignment); }
  };

  Parts(Device &Owner, ferry_device *Handle)
      : HasRival(hasRival(Owner)), DeviceMemory(Owner.Driver, Handle, FERRY_MEMORY_DEVICE,
                                                deviceLimits(Owner.Options, HasRival)),
        Parcels(Owner.Driver, Handle, FERRY_MEMORY_DEVICE, {abi::MaxParcelBytes, 0}),
        PinnedMemory(Owner.Driver, Handle, FERRY_MEMORY_PINNED, {SIZE_MAX, PinnedCacheBytes}),
        // The driver migrates managed memory by the page, so blocks should not share pages.
        ManagedMemory(Owner.Driver, Handle, FERRY_MEMORY_MANAGED, {0, 0}),
        Queues(std::make_shared<QueueSet>(Owner)) {}

  MemoryPool &pool(ferry_memory_kind Kind) {
    if (Kind == FERRY_MEMORY_DEVICE)
      return DeviceMemory;
    return Kind == FERRY_MEMORY_PINNED ? PinnedMemory : ManagedMemory;
  }

  const bool HasRival;
  MemoryPool DeviceMemory;
  MemoryPool Parcels;
  MemoryPool PinnedMemory;
  MemoryPool ManagedMemory;
  const std::shared_ptr<QueueSet> Queues;

  std::mutex TrackedMutex;
  std::map<void *, TrackedBlock, std::less<>> Tracked;
};

Device::Device(Plugin Driver, int32_t Index, int32_t Number, const ferry_device_info &Info,
               const Settings &Options)
    : Driver(Driver), Index(Index), Number(Number), Info(Info), Options(Options) {
  if (trace::isOn())
    trace::mark(trace::makeEvent(trace::Kind::DeviceFound, facts()));
}

Device::~Device() {
  if (!isStarted())
    return;
  if (trace::isOn())
    trace::closeTimers(handle());
  Started->Queues->close();
  for (const auto &[Address, Block] : Started->Tracked)
    releaseOfKind(Block.Kind, Address, Block.pooledSize());
  Started.reset();
  Driver->closeDevice(handle());
}

const trace::DeviceFacts *Device::facts() {
  // Another thread's exit may have turned tracing off since the caller found it on.
  if (!trace::hasBeenOn())
    return nullptr;
  std::call_once(FactsOnce, [&] {
    std::string Uid;
    if (Driver->identify)
      llvm::consumeError(Driver.identify(Index).moveInto(Uid));
    // Never freed, since sinks outlive devices.
    Facts = new trace::DeviceFacts{Number, Driver.name().str(), std::move(Uid), Info};
  });
  return Facts;
}

llvm::Error Device::open() {
  const std::scoped_lock Lock(StartMutex);
  if (isStarted())
    return llvm::Error::success();
  trace::prepareForDevice();
  const trace::Span Starting(trace::Kind::DeviceStart, facts());
  llvm::Expected<ferry_device *> Opened = openAndConfigure(Driver, Index, Options);
  if (!Opened)
    return withContext(Opened.takeError(),
                       "cannot start device " + llvm::Twine(Number) + " (" + Info.Name + ")");
  Started = std::make_unique<Parts>(*this, *Opened);
  Handle.store(*Opened, std::memory_order_release);
  return llvm::Error::success();
}

llvm::Error Device::explain(llvm::Error Err) const {
  if (hasKind(Err, ErrorKind::Unsupported))
    return makeError(llvm::toString(std::move(Err)));
  return Trails.blame(std::move(Err), Number);
}

/// Pinning needs staging, for the pieces between pins.
bool Device::usesPins() const {
  return !isCpu() && Options.uses(Trick::Pinning) && Options.uses(Trick::Staging);
}

llvm::Expected<Queue &> Device::queue() {
  if (llvm::Error Err = start())
    return Err;
  if (Driver->checkDevice)
    if (llvm::Error Err = check(Driver->checkDevice(handle())))
      return Err;
  if (Queue *Mine = Started->Queues->findMine())
    return *Mine;
  return Started->Queues->takeMine();
}

llvm::Expected<void *> Device::allocate(size_t Size) {
  return allocateOfKind(FERRY_MEMORY_DEVICE, Size);
}

llvm::Expected<void *> Device::allocateForRegion(size_t Size, Store &From) {
  if (isStarted() && Started->HasRival) {
    From = Size <= abi::MaxParcelBytes ? Store::Parcels : Store::Yielding;
    void *Address = nullptr;
    if (From == Store::Parcels)
      Address = llvm::expectedToOptional(Started->Parcels.allocate(abi::MaxParcelBytes))
                    .value_or(nullptr);
    else if (Driver->allocate(handle(), FERRY_MEMORY_YIELDING, Size, &Address) != FERRY_OK)
      Address = nullptr;
    if (Address)
      return Address;
  }
  From = Store::Common;
  return allocate(Size);
}

void Device::release(void *Address, size_t Size, Store From) {
  if (From == Store::Common)
    releaseOfKind(FERRY_MEMORY_DEVICE, Address, Size);
  else if (From == Store::Parcels)
    Started->Parcels.release(Address, abi::MaxParcelBytes);
  else
    Driver->release(handle(), FERRY_MEMORY_YIELDING, Address);
}

llvm::Expected<void *> Device::allocateOfKind(ferry_memory_kind Kind, size_t Size) {
  if (llvm::Error Err = start())
    return Err;
  for (const bool Reclaimed : {false, true}) {
    llvm::Expected<void *> Address = Started->pool(Kind).allocate(Size);
    if (Address)
      return Address;
    llvm::Error Cause = explain(Address.takeError());
    if (!hasKind(Cause, ErrorKind::OutOfMemory))
      return withContext(std::move(Cause), "cannot allocate " + formatBytes(Size) + " on device " +
                                               llvm::Twine(Number));
    llvm::consumeError(std::move(Cause));
    if (!Reclaimed)
      if (llvm::Error Err = reclaim(Kind))
        return Err;
  }
  return outOfMemory(Kind, Size);
}

void Device::releaseOfKind(ferry_memory_kind Kind, void *Address, size_t Size) {
  Started->pool(Kind).release(Address, Size);
}

llvm::Error Device::reclaim(ferry_memory_kind Kind) {
  Queue *Mine = Started->Queues->findMine();
  if (Kind == FERRY_MEMORY_DEVICE && Mine && Mine->holdsReleases())
    if (llvm::Error Err = Mine->wait())
      return Err;
  trim();
  return llvm::Error::success();
}

llvm::Error Device::outOfMemory(ferry_memory_kind Kind, size_t Size) const {
  const std::string Where = "device " + std::to_string(Number) + " (" + Info.Name + ")";
  if (Kind == FERRY_MEMORY_PINNED)
    return makeError(ErrorKind::OutOfMemory, "out of memory: cannot allocate " + formatBytes(Size) +
                                                 " of pinned host memory for " + Where +
                                                 "; free some host memory");
  return makeError(ErrorKind::OutOfMemory,
                   "out of memory: cannot allocate " + formatBytes(Size) + " on " + Where +
                       ", which has " + formatBytes(Info.MemoryBytes) +
                       " in all; map less data at a time, or free memory that this or another "
                       "program holds there");
}

llvm::Expected<void *> Device::allocateTracked(ferry_memory_kind Kind, size_t Size) {
  const Parts::TrackedBlock Block{Kind, Size};
  llvm::Expected<void *> Address = allocateOfKind(Kind, Block.pooledSize());
  if (Address) {
    const std::scoped_lock Lock(Started->TrackedMutex);
    Started->Tracked[*Address] = Block;
  }
  return Address;
}

llvm::Error Device::releaseTracked(void *Address, size_t *Size) {
  decltype(Parts::Tracked)::node_type Entry;
  if (isStarted()) {
    const std::scoped_lock Lock(Started->TrackedMutex);
    Entry = Started->Tracked.extract(Address);
  }
  if (!Entry)
    return makeError(ErrorKind::NotFound,
                     "0x" + llvm::utohexstr(reinterpret_cast<uintptr_t>(Address), true) +
                         " was not allocated on device " + llvm::Twine(Number) +
                         ", or has been freed already");
  releaseOfKind(Entry.mapped().Kind, Address, Entry.mapped().pooledSize());
  if (Size)
    *Size = Entry.mapped().Size;
  return llvm::Error::success();
}

bool Device::isTracked(const void *Address) const {
  if (!isStarted())
    return false;
  const std::scoped_lock Lock(Started->TrackedMutex);
  const auto Above = Started->Tracked.upper_bound(Address);
  if (Above == Started->Tracked.begin())
    return false;
  const auto &[Begin, Block] = *std::prev(Above);
  return reinterpret_cast<uintptr_t>(Address) <= HostRange::of(Begin, Block.Size).End;
}

bool Device::canAddress(const void *Address, size_t Size) const {
  return Driver.sharesHostMemory(Index) ||
         (Driver->canAddress && Driver->canAddress(handle(), Address, Size));
}

void Device::lock(const void *Key, void *Address, size_t Size) {
  if (usesPins())
    Pins::all().lock(Driver, handle(), reinterpret_cast<uintptr_t>(Key),
                     HostRange::of(Address, Size));
}

void Device::unlock(const void *Key) {
  if (usesPins())
    Pins::all().unlock(reinterpret_cast<uintptr_t>(Key));
}

void Device::trim() {
  if (!isStarted())
    return;
  Started->DeviceMemory.trim();
  Started->Parcels.trim();
  Started->PinnedMemory.trim();
  if (Driver->trim)
    Driver->trim(handle());
}

} // namespace ferry
