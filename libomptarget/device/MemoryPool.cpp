#include "libomptarget/device/MemoryPool.h"

#include <algorithm>
#include <bit>

namespace ferry {
namespace {

constexpr size_t LargestPiece = 256 << 10;
constexpr size_t MinSlabBytes = 64 << 10;
constexpr size_t MaxSlabBytes = 2 << 20;
constexpr size_t MaxCachedBlocks = 512;
/// The unit in which GPUs map memory, so rounding up to it wastes nothing.
constexpr size_t DriverPageBytes = 2 << 20;

/// Powers of two from 16 to 256, then multiples of 256 that grow by at most a quarter.
constexpr size_t nextClassSize(size_t Size) {
  return Size + (Size < 256 ? Size : std::max<size_t>(256, std::bit_floor(Size) / 4));
}

template <size_t Count> constexpr std::array<size_t, Count> makeClassSizes() {
  std::array<size_t, Count> Sizes{16};
  for (size_t Class = 1; Class < Count; ++Class)
    Sizes[Class] = nextClassSize(Sizes[Class - 1]);
  return Sizes;
}

constexpr auto ClassSizes = makeClassSizes<MemoryPool::ClassCount>();
static_assert(ClassSizes.back() == LargestPiece);

size_t classOf(size_t Size) {
  return std::ranges::lower_bound(ClassSizes, Size) - ClassSizes.begin();
}

size_t firstSlabBytes(size_t Class) {
  return std::max(MinSlabBytes, std::bit_ceil(4 * ClassSizes[Class]));
}

/// Lets requests of nearly the same size share a block, for at most a sixteenth more memory.
size_t blockSizeOf(size_t Size) {
  const size_t Step = std::min(DriverPageBytes, std::bit_floor(Size) / 16);
  return (Size + Step - 1) / Step * Step;
}

} // namespace

void MemoryPool::SizeClass::open(Slab &Member) {
  Member.OpenIndex = Open.size();
  Open.push_back(&Member);
}

void MemoryPool::SizeClass::close(Slab &Member) {
  Open[Member.OpenIndex] = Open.back();
  Open.back()->OpenIndex = Member.OpenIndex;
  Open.pop_back();
}

MemoryPool::~MemoryPool() {
  trim();
  for (const auto &Entry : Slabs)
    releaseToDriver(Entry.first);
}

bool MemoryPool::isPooled(size_t Size) const {
  return Size <= Bounds.LargestPooled && Size <= std::max(LargestPiece, Bounds.CachedBytes);
}

llvm::Expected<void *> MemoryPool::allocate(size_t Size) {
  Size = std::max<size_t>(Size, 1);
  if (!isPooled(Size))
    return allocateFromDriver(Size);
  const std::scoped_lock Lock(Mutex);
  return Size <= LargestPiece ? takePiece(classOf(Size)) : takeBlock(blockSizeOf(Size));
}

void MemoryPool::release(void *Address, size_t Size) {
  Size = std::max<size_t>(Size, 1);
  if (!isPooled(Size)) {
    releaseToDriver(Address);
    return;
  }
  const std::scoped_lock Lock(Mutex);
  if (Size <= LargestPiece)
    returnPiece(Address, classOf(Size));
  else
    returnBlock({Address, blockSizeOf(Size)});
}

void MemoryPool::trim() {
  const std::scoped_lock Lock(Mutex);
  for (SizeClass &Class : Classes)
    for (size_t Index = Class.Open.size(); Index-- > 0;)
      if (Class.Open[Index]->used() == 0)
        retire(*Class.Open[Index], Class);
  while (!Cached.empty())
    evictOldest();
}

llvm::Expected<void *> MemoryPool::takePiece(size_t Class) {
  SizeClass &Owner = Classes[Class];
  if (Owner.Open.empty())
    if (llvm::Error Err = addSlab(Class))
      return Err;

  Slab &Source = *Owner.Open.back();
  uint32_t Piece = 0;
  if (Source.Freed.empty()) {
    Piece = Source.Carved++;
  } else {
    Piece = Source.Freed.back();
    Source.Freed.pop_back();
  }
  if (Source.used() == Source.Capacity)
    Owner.close(Source);
  return static_cast<std::byte *>(Source.Memory.Address) + Piece * ClassSizes[Class];
}

void MemoryPool::returnPiece(void *Address, size_t Class) {
  SizeClass &Owner = Classes[Class];
  Slab &Source = std::prev(Slabs.upper_bound(Address))->second;
  if (Source.used() == Source.Capacity)
    Owner.open(Source);
  const size_t Offset =
      static_cast<std::byte *>(Address) - static_cast<std::byte *>(Source.Memory.Address);
  Source.Freed.push_back(Offset / ClassSizes[Class]);
  const bool Stays = Bounds.KeepsLeastSlabs && Owner.Open.size() == 1 &&
                     Source.Memory.Bytes == firstSlabBytes(Class);
  if (Source.used() == 0 && !Stays)
    retire(Source, Owner);
}

/// A class's slabs double in size, so that one little item takes little memory, and a million take
/// few driver calls.
llvm::Error MemoryPool::addSlab(size_t Class) {
  SizeClass &Owner = Classes[Class];
  const size_t Bytes =
      std::min(MaxSlabBytes, firstSlabBytes(Class) << std::min<size_t>(Owner.SlabCount, 5));
  llvm::Expected<void *> Address = takeBlock(Bytes);
  if (!Address)
    return Address.takeError();

  Slab &Fresh = Slabs[*Address];
  Fresh.Memory = {*Address, Bytes};
  Fresh.Capacity = Bytes / ClassSizes[Class];
  ++Owner.SlabCount;
  Owner.open(Fresh);
  return llvm::Error::success();
}

void MemoryPool::retire(Slab &Empty, SizeClass &Owner) {
  const Block Memory = Empty.Memory;
  Owner.close(Empty);
  --Owner.SlabCount;
  Slabs.erase(Memory.Address);
  returnBlock(Memory);
}

llvm::Expected<void *> MemoryPool::takeBlock(size_t Bytes) {
  const auto Newest = std::ranges::find(Cached.rbegin(), Cached.rend(), Bytes, &Block::Bytes);
  if (Newest == Cached.rend())
    return allocateFromDriver(Bytes);
  void *Address = Newest->Address;
  Cached.erase(std::next(Newest).base());
  CachedBytes -= Bytes;
  return Address;
}

void MemoryPool::returnBlock(Block Freed) {
  Cached.push_back(Freed);
  CachedBytes += Freed.Bytes;
  while (CachedBytes > Bounds.CachedBytes || Cached.size() > MaxCachedBlocks)
    evictOldest();
}

void MemoryPool::evictOldest() {
  releaseToDriver(Cached.front().Address);
  CachedBytes -= Cached.front().Bytes;
  Cached.erase(Cached.begin());
}

llvm::Expected<void *> MemoryPool::allocateFromDriver(size_t Bytes) {
  void *Address = nullptr;
  if (llvm::Error Err = Driver.check(Driver->allocate(Device, Kind, Bytes, &Address)))
    return Err;
  return Address;
}

/// This fails only on a lost device, which the next wait reports.
void MemoryPool::releaseToDriver(void *Address) { Driver->release(Device, Kind, Address); }

} // namespace ferry
