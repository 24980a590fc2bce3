/// \file
/// `map(s.p[0:n])` without `s`. Clang 19 then maps the pointer too, so that regions can follow it,
/// and much code relies on that. Clang 22 leaves it to be attached only if it is present.
///
/// Ferry remembers such a pointer, and attaches it in each region that takes its struct implicitly.
/// If other members are mapped with it, their storage reaches as far as the pointer, as with Clang
/// 19. No reference count changes, so code that is written to the newer rule runs as it should.
#ifndef FERRY_LIBOMPTARGET_MAPPING_LOOSEPOINTERS_H
#define FERRY_LIBOMPTARGET_MAPPING_LOOSEPOINTERS_H

#include "libomptarget/mapping/MappingTable.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <vector>

namespace ferry {

/// Any thread may call these functions, without the table's lock.
class LoosePointers {
public:
  explicit LoosePointers(MappingTable &Table) : Table(Table) {}

  /// For the items that a data construct is about to map.
  void makeRoom(std::vector<MapItem> &Items) {
    if (std::ranges::any_of(Items, isMemberPointer)) [[unlikely]]
      addSpans(Items);
  }

  /// For the items that a data construct has just mapped.
  void note(std::span<const MapItem> Items) {
    for (const MapItem &Item : Items)
      if (isMemberPointer(Item)) [[unlikely]]
        note(Item);
  }

  /// For those that a region is about to map.
  void attach(std::vector<MapItem> &Items) {
    if (HasAny.load(std::memory_order_relaxed)) [[unlikely]]
      addAttachments(Items);
  }

private:
  struct Loose {
    uintptr_t Struct;
    uintptr_t Section;
  };

  static bool isMemberPointer(const MapItem &Item) { return Item.has(MapMemberPointer); }

  void addSpans(std::vector<MapItem> &Items);
  void note(const MapItem &Item);
  void addAttachments(std::vector<MapItem> &Items);
  void dropStale();

  MappingTable &Table;
  std::atomic<bool> HasAny = false;
  // Guarded by the table's lock:
  std::map<uintptr_t, Loose> ByAddress;
  size_t NextCleaning = 0;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_MAPPING_LOOSEPOINTERS_H
