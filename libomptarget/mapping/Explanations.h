/// \file
/// The words for mappings, and for all that can go wrong with them. What takes a mapping or the
/// table needs the table's lock, as a reader at least.
#ifndef FERRY_MAPPING_EXPLANATIONS_H
#define FERRY_MAPPING_EXPLANATIONS_H

#include "libomptarget/mapping/MappingTable.h"
#include "libomptarget/mapping/Plan.h"

namespace ferry {

/// The name of one of Items. The span of members of `this` has none, and takes its first member's.
inline const char *nameOf(std::span<const MapItem> Items, const MapItem &Item) {
  if (isSpan(Items, Item) && Item.Name && std::string_view(Item.Name).starts_with(";unknown;"))
    return (&Item + 1)->Name;
  return Item.Name;
}

/// "'a[0:n]' (80 bytes at 0x1000), mapped at app.c:12".
std::string describe(const Mapping &Entry);

/// Action is a verb: "map", "unmap" or "update". Item is one of Work's.
llvm::Error overlapError(const char *Action, const Construct &Work, const MapItem &Item,
                         const Mapping &Found);
llvm::Error absentError(const char *Action, const Construct &Work, const MapItem &Item,
                        const MappingTable &Table);

/// Indented lines, each after a line break, on the mappings that take the most device memory.
std::string listLargest(const MappingTable &Table);

} // namespace ferry

#endif // FERRY_MAPPING_EXPLANATIONS_H
