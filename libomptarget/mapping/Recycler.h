/// \file
/// Storage for many small records of one type, without a heap allocation for each.
#ifndef FERRY_MAPPING_RECYCLER_H
#define FERRY_MAPPING_RECYCLER_H

#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace ferry {

/// Memory in chunks that grow up to the size of a huge page. Lookups in a large table are
/// bound by misses in the TLB, and filling it by page faults; huge pages remove most of both.
class PageChunks {
public:
  PageChunks() = default;
  ~PageChunks();
  PageChunks(const PageChunks &) = delete;
  PageChunks &operator=(const PageChunks &) = delete;

  /// The chunk is aligned to a page, and lasts as long as this object.
  std::span<std::byte> grow();

private:
  std::vector<std::span<std::byte>> Chunks;
  size_t Total = 0;
};

/// Not thread-safe. Keeps its memory for later records, and takes live ones with it when it goes.
template <typename T> class Recycler {
  static_assert(std::is_trivially_destructible_v<T> && sizeof(T) >= sizeof(void *));

public:
  template <typename... Arguments> T &create(const Arguments &...Values) {
    return *new (allocate()) T(Values...);
  }
  void destroy(T &Record) { FirstFree = new (&Record) FreeRecord{FirstFree}; }

private:
  struct FreeRecord {
    FreeRecord *Next;
  };

  void *allocate() {
    if (FirstFree)
      return std::exchange(FirstFree, FirstFree->Next);
    if (Unused.size() < sizeof(T))
      Unused = Pages.grow();
    return std::exchange(Unused, Unused.subspan(sizeof(T))).data();
  }

  FreeRecord *FirstFree = nullptr;
  std::span<std::byte> Unused;
  PageChunks Pages;
};

} // namespace ferry

#endif // FERRY_MAPPING_RECYCLER_H
