/// \file
/// OpenMP's memory allocators. All draw on the device heap, which every thread can reach.
#include "abi/KernelAbi.h"
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Context.h"
#include "deviceRTL/Heap.h"
#include "deviceRTL/Malloc.h"

using namespace ferry;

extern "C" abi::HeapRange __ferry_heap;

using Handle = uintptr_t;

struct Trait {
  enum : int32_t { Alignment = 2, PoolSize = 4, Fallback = 5, FallbackData = 6 } Key;
  uintptr_t Value;
};

namespace {

enum FallbackKind : uintptr_t { DefaultMemory = 11, Null, Abort, OtherAllocator };

struct Allocator {
  size_t Alignment = 1;
  uint64_t PoolBytes = UINT64_MAX / 2;
  uint64_t UsedBytes = 0;
  uintptr_t Fallback = DefaultMemory;
  Handle Other = 0;
};

/// Lies just before each block.
struct alignas(16) Header {
  Allocator *Owner;
  size_t Bytes;
};

// The top bits tell this device's allocators from the predefined ones and from the host's, both of
// which stand for default memory.
constexpr Handle OwnMark = Handle{0xfe} << 56, MarkBits = Handle{0xff} << 56;

Handle topOfHeapAddresses() {
  return arch::HasHighAddresses ? reinterpret_cast<Handle>(__ferry_heap.Begin) & MarkBits : 0;
}

Allocator *allocatorOf(Handle Name) {
  return (Name & MarkBits) == OwnMark
             ? reinterpret_cast<Allocator *>((Name & ~MarkBits) | topOfHeapAddresses())
             : nullptr;
}

Handle handleOf(Allocator *Own) {
  return (reinterpret_cast<Handle>(Own) ^ topOfHeapAddresses()) | OwnMark;
}

uint32_t &alignmentMask() { return Heap<arch::fenceDevice>(__ferry_heap).alignmentMask(); }

Header &headerOf(void *Address) { return static_cast<Header *>(Address)[-1]; }

void *allocateFrom(Allocator *Source, size_t Alignment, size_t Bytes) {
  if (Bytes > SIZE_MAX / 4)
    return nullptr;
  bool Fits =
      !Source || atomic::add<uint64_t>(Source->UsedBytes, Bytes) + Bytes <= Source->PoolBytes;
  auto Block = reinterpret_cast<uintptr_t>(Fits ? __ferry_malloc(Alignment + Bytes) : nullptr);
  if (!Block) {
    if (Source)
      atomic::subtract<uint64_t>(Source->UsedBytes, Bytes);
    return nullptr;
  }
  void *Address = reinterpret_cast<void *>((Block + Alignment) & ~(Alignment - 1));
  headerOf(Address) = {Source, Bytes};
  return Address;
}

} // namespace

extern "C" {

Handle omp_init_allocator(uintptr_t, int Count, const Trait *Traits) {
  constexpr uintptr_t DefaultValue = ~uintptr_t{0};
  auto *New = static_cast<Allocator *>(__ferry_malloc(sizeof(Allocator)));
  if (!New)
    return 0;
  *New = {};
  for (const Trait *Each = Traits; Each != Traits + Count; ++Each) {
    if (Each->Value == DefaultValue)
      continue;
    if (Each->Key == Trait::Alignment)
      New->Alignment = Each->Value;
    else if (Each->Key == Trait::PoolSize)
      New->PoolBytes = Each->Value;
    else if (Each->Key == Trait::Fallback)
      New->Fallback = Each->Value;
    else if (Each->Key == Trait::FallbackData)
      New->Other = Each->Value;
  }
  if (New->Alignment > MaxHeapAlignment) {
    __ferry_free(New);
    return 0;
  }
  atomic::setBits<uint32_t>(alignmentMask(), New->Alignment - 1);
  return handleOf(New);
}

/// For a variable of this alignment that names an allocator (compiler/lower/Allocated.h).
size_t __ferry_allocated_mask(size_t Alignment) {
  return (Alignment - 1) | atomic::load(alignmentMask());
}

void omp_destroy_allocator(Handle Name) { __ferry_free(allocatorOf(Name)); }

[[gnu::noinline]] void *omp_aligned_alloc(size_t Alignment, size_t Bytes, Handle Name) {
  if (Alignment < sizeof(Header))
    Alignment = sizeof(Header);
  for (Allocator *Source = allocatorOf(Name); Bytes;) {
    if (Source && Source->Alignment > Alignment)
      Alignment = Source->Alignment;
    void *Address =
        Alignment <= MaxHeapAlignment ? allocateFrom(Source, Alignment, Bytes) : nullptr;
    if (Address || !Source || Source->Fallback == Null)
      return Address;
    if (Source->Fallback == Abort)
      fail("an allocator whose fallback is abort_fb has run out of memory");
    Source = Source->Fallback == OtherAllocator ? allocatorOf(Source->Other) : nullptr;
  }
  return nullptr;
}

[[gnu::noinline]] void omp_free(void *Address, Handle) {
  if (!Address)
    return;
  Header &Own = headerOf(Address);
  if (Own.Owner)
    atomic::subtract<uint64_t>(Own.Owner->UsedBytes, Own.Bytes);
  __ferry_free(&Own);
}

void *omp_alloc(size_t Bytes, Handle Name) { return omp_aligned_alloc(1, Bytes, Name); }

void *omp_aligned_calloc(size_t Alignment, size_t Count, size_t Bytes, Handle Name) {
  if (__builtin_mul_overflow(Count, Bytes, &Bytes))
    return nullptr;
  void *Address = omp_aligned_alloc(Alignment, Bytes, Name);
  return Address ? __builtin_memset(Address, 0, Bytes) : nullptr;
}

void *omp_calloc(size_t Count, size_t Bytes, Handle Name) {
  return omp_aligned_calloc(1, Count, Bytes, Name);
}

void *omp_realloc(void *Old, size_t Bytes, Handle Name, Handle) {
  if (Old && !Name && headerOf(Old).Owner)
    Name = handleOf(headerOf(Old).Owner);
  void *New = omp_alloc(Bytes, Name);
  if (Old && New)
    __builtin_memcpy(New, Old, Bytes < headerOf(Old).Bytes ? Bytes : headerOf(Old).Bytes);
  if (New || !Bytes)
    omp_free(Old, 0);
  return New;
}

// What Clang emits for the `allocate` and `uses_allocators` clauses and for depend objects.
void *__kmpc_alloc(int32_t, size_t Bytes, Handle Name) { return omp_alloc(Bytes, Name); }
void *__kmpc_aligned_alloc(int32_t, size_t Alignment, size_t Bytes, Handle Name) {
  return omp_aligned_alloc(Alignment, Bytes, Name);
}
void __kmpc_free(int32_t, void *Address, Handle Name) { omp_free(Address, Name); }

} // extern "C"
