#include "deviceRTL/Malloc.h"

#include "deviceRTL/Context.h"
#include "deviceRTL/Heap.h"

using namespace ferry;

using DeviceHeap = Heap<arch::fenceDevice>;

extern "C" {

[[gnu::weak]] abi::HeapRange __ferry_heap;

[[gnu::noinline]] void *__ferry_malloc(size_t Bytes) {
  DeviceHeap Memory(__ferry_heap);
  if (Bytes > DeviceHeap::MaxSmallBytes)
    return Memory.allocateLarge(Bytes);

  // One lane reserves for all that want the same size.
  uint32_t Class = DeviceHeap::classOf(Bytes), Self = 1U << arch::lane();
  uint32_t Group = Bytes <= DeviceHeap::MaxGroupedBytes ? arch::lanesWith(Class) : Self;
  for (;; Group = Self) {
    uint32_t Leader = __builtin_ctz(Group), Rank = __builtin_popcount(Group & (Self - 1));
    DeviceHeap::Reservation Places{};
    if (Rank == 0)
      Places = Memory.reserve(Class, __builtin_popcount(Group));
    arch::syncLanes(Group);
    uint32_t Page = arch::readLane(Group, Places.Page, Leader);
    uint32_t Guess = arch::readLane(Group, Places.Guess, Leader) + Rank;
    if (Page != DeviceHeap::NoPage)
      return Memory.take(Class, Page, Guess);
    if (Group == Self) // Otherwise there may still be room for some, one by one.
      return nullptr;
  }
}

[[gnu::noinline]] void __ferry_free(void *Address) {
  if (Address)
    DeviceHeap(__ferry_heap).release(Address);
}

[[gnu::noinline]] void *__ferry_calloc(size_t Count, size_t Bytes) {
  if (__builtin_mul_overflow(Count, Bytes, &Bytes))
    return nullptr;
  auto *Words = static_cast<uint64_t *>(__ferry_malloc(Bytes));
  for (size_t I = 0; Words && I * sizeof *Words < Bytes; ++I)
    Words[I] = 0;
  return Words;
}

[[gnu::noinline]] void *__ferry_realloc(void *Address, size_t Bytes) {
  size_t Held = Address ? DeviceHeap(__ferry_heap).usableBytes(Address) : 0;
  if (Address && Bytes <= Held)
    return Address;
  auto *Words = static_cast<uint64_t *>(__ferry_malloc(Bytes));
  if (!Words)
    return nullptr;
  for (size_t I = 0; I * sizeof *Words < Held; ++I)
    Words[I] = static_cast<uint64_t *>(Address)[I];
  __ferry_free(Address);
  return Words;
}

void *__ferry_aligned_alloc(size_t Alignment, size_t Bytes) {
  size_t Slack = Alignment > DeviceHeap::Alignment ? Alignment - 1 : 0;
  if (Alignment > MaxHeapAlignment || __builtin_add_overflow(Bytes ? Bytes : 1, Slack, &Bytes))
    return nullptr;
  return reinterpret_cast<void *>((reinterpret_cast<uintptr_t>(__ferry_malloc(Bytes)) + Slack) &
                                  ~Slack);
}

void *__ferry_allocate_variable(size_t Bytes, size_t Alignment) {
  if (void *Address = __ferry_aligned_alloc(Alignment, Bytes))
    return Address;
  fail("the device heap has no room for a local array; raise "
       "LIBOMPTARGET_HEAP_SIZE or use fewer teams");
}

// Locals of variable size (compiler/lower/VariableArrays.h).

/// What one place in the code has allocated.
struct Pile {
  void **Top; ///< On the heap. A block starts with the address of the one before.
  size_t RoomUsed;
};

void __ferry_drop_pile(Pile *Blocks) {
  for (void **Block = Blocks->Top, **Before = nullptr; Block; Block = Before) {
    Before = static_cast<void **>(*Block);
    __ferry_free(static_cast<void *>(Block));
  }
  *Blocks = {};
}

/// Alignment is at least that of a pointer.
void *__ferry_add_to_pile(Pile *Blocks, char *Room, size_t RoomBytes, size_t Bytes,
                          size_t Alignment) {
  Bytes = (Bytes + Alignment - 1) & ~(Alignment - 1);
  if (Bytes <= RoomBytes - Blocks->RoomUsed)
    return Room + (Blocks->RoomUsed += Bytes) - Bytes;
  auto **Block = static_cast<void **>(__ferry_allocate_variable(Alignment + Bytes, Alignment));
  *Block = static_cast<void *>(Blocks->Top);
  Blocks->Top = Block;
  return reinterpret_cast<char *>(Block) + Alignment;
}

} // extern "C"

// NOLINTBEGIN(bugprone-std-namespace-modification): the runtime has no <new>.
namespace std {
enum class align_val_t : size_t {};
struct nothrow_t;
} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

/// There are no exceptions to throw.
static void *orStop(void *Address) {
  if (!Address)
    fail("the device heap has no room for 'new', and a GPU cannot catch std::bad_alloc; raise "
         "LIBOMPTARGET_HEAP_SIZE");
  return Address;
}

void *operator new(size_t Bytes) { return orStop(__ferry_malloc(Bytes)); }
void *operator new[](size_t Bytes) { return orStop(__ferry_malloc(Bytes)); }
void *operator new(size_t Bytes, const std::nothrow_t &) noexcept { return __ferry_malloc(Bytes); }
void *operator new[](size_t Bytes, const std::nothrow_t &) noexcept {
  return __ferry_malloc(Bytes);
}
void operator delete(void *Address) noexcept { __ferry_free(Address); }
void operator delete[](void *Address) noexcept { __ferry_free(Address); }
void operator delete(void *Address, size_t) noexcept { __ferry_free(Address); }
void operator delete[](void *Address, size_t) noexcept { __ferry_free(Address); }

void *operator new(size_t Bytes, std::align_val_t Alignment) {
  return orStop(__ferry_aligned_alloc(static_cast<size_t>(Alignment), Bytes));
}
void *operator new[](size_t Bytes, std::align_val_t Alignment) {
  return operator new(Bytes, Alignment);
}
void operator delete(void *Address, std::align_val_t) noexcept { __ferry_free(Address); }
void operator delete[](void *Address, std::align_val_t) noexcept { __ferry_free(Address); }
void operator delete(void *Address, size_t, std::align_val_t) noexcept { __ferry_free(Address); }
void operator delete[](void *Address, size_t, std::align_val_t) noexcept { __ferry_free(Address); }
