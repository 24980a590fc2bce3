/// \file
/// The allocator behind malloc on the device, free of the GPU so that host tests can reach it.
///
/// The heap is a header and a row of pages. A page holds small blocks of one size, or is part of
/// one large block. Taking small blocks has two steps: reserve places by raising the page's count,
/// which one thread can do for its whole warp, then find a clear bit in the page's bitmap. A page
/// whose count is 0 may be taken for any purpose, so freed memory serves every size.
#ifndef FERRY_DEVICERTL_HEAP_H
#define FERRY_DEVICERTL_HEAP_H

#include "abi/KernelAbi.h"
#include "deviceRTL/Atomic.h"

namespace ferry {

/// Fence orders memory among all threads that use the heap.
template <void Fence()> class Heap {
public:
  static constexpr uint64_t Alignment = 16;
  static constexpr uint64_t MaxSmallBytes = 32768;
  /// A page holds a warp's worth of blocks up to this size.
  static constexpr uint64_t MaxGroupedBytes = 1024;
  static constexpr uint32_t NoPage = ~0U;

  struct Reservation {
    uint32_t Page;  ///< NoPage if the heap is full.
    uint32_t Guess; ///< The first of as many places as were reserved, which are probably clear.
  };

  explicit Heap(const abi::HeapRange &Range)
      : Top(*static_cast<Header *>(Range.Begin)),
        Memory(static_cast<char *>(Range.Begin) + abi::HeapHeaderBytes) {
    uint64_t Bytes = Range.Bytes > abi::HeapHeaderBytes ? Range.Bytes - abi::HeapHeaderBytes : 0;
    while (Bytes >> PageShift > MaxPages)
      ++PageShift;
    PageCount = Bytes >> PageShift;
  }

  /// The sizes are 16, 32, 48, 64, 96, 128, 192 and so on, numbered from 1.
  static constexpr uint32_t classOf(uint32_t Bytes) {
    if (Bytes <= 32)
      return Bytes <= 16 ? 1 : 2;
    uint32_t Power = 31 - __builtin_clz(Bytes - 1);
    return 2 * Power - 7 + ((Bytes - 1) >> (Power - 1) & 1);
  }
  static constexpr uint32_t sizeOf(uint32_t Class) {
    return Class == 1 ? 16 : (2 + Class % 2) << (Class / 2 + 3);
  }

  /// The low bits that any of OpenMP's allocators clears. All images on a device share the word.
  uint32_t &alignmentMask() { return Top.AlignmentMask; }

  Reservation reserve(uint32_t Class, uint32_t Count) {
    uint32_t Start = atomic::load(Top.Hints[Class]);
    for (uint32_t Step = 0, Page = Start; Step < PageCount; ++Step) {
      if (uint32_t Guess = reserveIn(Page, Class, Count); Guess != NoRoom) {
        if (Page != Start)
          atomic::store(Top.Hints[Class], Page);
        Fence();
        return {Page, Guess};
      }
      Page = Page + 1 == PageCount ? 0 : Page + 1;
    }
    return {NoPage, 0};
  }

  /// Turns one reserved place into a block.
  void *take(uint32_t Class, uint32_t Page, uint32_t Guess) {
    uint32_t *Bitmap = bitmap(Class, Page), Capacity = capacity(Class);
    for (uint32_t Place = Guess;;) {
      uint32_t Bit = 1U << Place % 32, Old = atomic::setBits(Bitmap[Place / 32], Bit);
      if (!(Old & Bit)) {
        Fence();
        return blocks(Class, Page) + uint64_t{Place} * sizeOf(Class);
      }
      uint32_t Later = ~Old & ~(Bit - 1);
      Place = Later ? (Place & ~31U) + __builtin_ctz(Later) : (Place | 31) + 1;
      if (Place >= Capacity)
        Place = 0;
    }
  }

  void *allocateLarge(uint64_t Bytes) {
    if (Bytes > uint64_t{PageCount} << PageShift)
      return nullptr;
    uint32_t Length = ((Bytes - 1) >> PageShift) + 1;
    // Threads that ask at the same time start at different places, so they seldom collide.
    uint32_t First = atomic::add(Top.LargeCursor, Length) % PageCount;
    for (uint32_t Passed = 0; Passed < PageCount + Length;) {
      uint32_t Claimed =
          First + Length <= PageCount ? claimRun(First, Length) : PageCount - First - 1;
      if (First + Length <= PageCount && Claimed == Length) {
        Top.Pages[First].Detail = Length;
        Fence();
        return pageBegin(First);
      }
      Passed += Claimed + 1;
      First = (First + Claimed + 1) % PageCount;
    }
    return nullptr;
  }

  /// Address may point anywhere into a small block, or into the first page of a large one.
  void release(void *Address) {
    uint32_t Page = pageOf(Address), Class = tagOf(atomic::load(Top.Pages[Page].State));
    Fence();
    if (Class == Large)
      return releaseRun(Page, Top.Pages[Page].Detail);
    uint32_t Place = offsetInBlocks(Address, Class, Page) / sizeOf(Class);
    atomic::clearBits(bitmap(Class, Page)[Place / 32], 1U << Place % 32);
    Fence();
    atomic::subtract(Top.Pages[Page].State, 1U);
  }

  /// The bytes from Address to the end of its block.
  uint64_t usableBytes(void *Address) {
    uint32_t Page = pageOf(Address), Class = tagOf(atomic::load(Top.Pages[Page].State));
    if (Class == Large)
      return pageBegin(Page + Top.Pages[Page].Detail) - static_cast<char *>(Address);
    return sizeOf(Class) - offsetInBlocks(Address, Class, Page) % sizeOf(Class);
  }

private:
  // A page's state is a tag and a count. The tag is 0, a class, or one of these. A reservation
  // raises the count before it can know the tag, so tags change by addition or from a count of 0.
  static constexpr uint32_t Large = 30, Preparing = 31;
  static constexpr uint32_t TagShift = 27;
  static constexpr uint32_t tagOf(uint32_t State) { return State >> TagShift; }
  static constexpr uint32_t countOf(uint32_t State) { return State & ((1U << TagShift) - 1); }

  static constexpr uint32_t MaxPages = 131000;
  struct Header {
    uint32_t Hints[32]; ///< For each class, where to start looking.
    uint32_t LargeCursor;
    uint32_t AlignmentMask;
    struct {
      uint32_t State;
      uint32_t Detail; ///< A large block's pages, or the bitmap of at most 32 small ones.
    } Pages[MaxPages];
  };
  static_assert(sizeof(Header) <= abi::HeapHeaderBytes);

  char *pageBegin(uint32_t Page) const { return Memory + (uint64_t{Page} << PageShift); }
  uint32_t pageOf(void *Address) const {
    return static_cast<uint64_t>(static_cast<char *>(Address) - Memory) >> PageShift;
  }

  /// The bytes at the start of a page that its bitmap takes.
  uint32_t bitmapBytes(uint32_t Class) const {
    uint32_t Most = (1U << PageShift) / sizeOf(Class);
    return Most <= 32 ? 0 : (Most + 127) / 128 * 16;
  }
  uint32_t capacity(uint32_t Class) const {
    return ((1U << PageShift) - bitmapBytes(Class)) / sizeOf(Class);
  }
  uint32_t *bitmap(uint32_t Class, uint32_t Page) const {
    return bitmapBytes(Class) ? reinterpret_cast<uint32_t *>(pageBegin(Page))
                              : &Top.Pages[Page].Detail;
  }
  char *blocks(uint32_t Class, uint32_t Page) const { return pageBegin(Page) + bitmapBytes(Class); }
  uint32_t offsetInBlocks(void *Address, uint32_t Class, uint32_t Page) const {
    return static_cast<char *>(Address) - blocks(Class, Page);
  }

  static constexpr bool isVacant(uint32_t State) { return !countOf(State) && tagOf(State) < Large; }

  static constexpr uint32_t NoRoom = ~0U;

  /// Returns the Guess of a reservation in Page, which it gives to Class if it is vacant.
  uint32_t reserveIn(uint32_t Page, uint32_t Class, uint32_t Count) {
    uint32_t &State = Top.Pages[Page].State;
    uint32_t Seen = atomic::load(State);
    for (; tagOf(Seen) == Preparing || (tagOf(Seen) != Class && isVacant(Seen));
         Seen = atomic::load(State))
      // The places come with the page. Otherwise two lanes in step could take every page from each
      // other before either had reserved in it.
      if (tagOf(Seen) != Preparing && atomic::replace(State, Seen, Preparing << TagShift | Count)) {
        prepare(Page, Class);
        return 0;
      }
    auto HasRoom = [&](uint32_t Now) {
      return tagOf(Now) == Class && countOf(Now) + Count <= capacity(Class);
    };
    if (!HasRoom(Seen))
      return NoRoom;
    if (Seen = atomic::add(State, Count); HasRoom(Seen))
      return countOf(Seen);
    atomic::subtract(State, Count);
    return NoRoom;
  }

  void prepare(uint32_t Page, uint32_t Class) {
    Fence();
    uint32_t *Bitmap = bitmap(Class, Page);
    for (uint32_t Word = 0; Word * 32 < capacity(Class); ++Word)
      atomic::store(Bitmap[Word], 0U);
    Fence();
    atomic::subtract(Top.Pages[Page].State, (Preparing - Class) << TagShift);
  }

  /// Takes all of the pages or none, and returns how many were vacant in a row.
  uint32_t claimRun(uint32_t First, uint32_t Length) {
    for (uint32_t I = 0; I < Length; ++I)
      if (!isVacant(atomic::load(Top.Pages[First + I].State)))
        return I;
    for (uint32_t I = 0; I < Length; ++I) {
      uint32_t &State = Top.Pages[First + I].State;
      uint32_t Seen = atomic::load(State);
      if (!isVacant(Seen) || !atomic::replace(State, Seen, Large << TagShift)) {
        releaseRun(First, I);
        return I;
      }
    }
    Fence();
    return Length;
  }

  void releaseRun(uint32_t First, uint32_t Length) {
    for (uint32_t I = 0; I < Length; ++I)
      atomic::subtract(Top.Pages[First + I].State, Large << TagShift);
  }

  Header &Top;
  char *Memory;
  uint32_t PageShift = 16;
  uint32_t PageCount;
};

} // namespace ferry

#endif // FERRY_DEVICERTL_HEAP_H
