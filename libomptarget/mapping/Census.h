/// \file
/// The mappings that constructs have made and that are still live, by variable and line.
#ifndef FERRY_MAPPING_CENSUS_H
#define FERRY_MAPPING_CENSUS_H

#include "libomptarget/mapping/MappingTable.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <string>
#include <vector>

namespace ferry {

struct Census {
  /// All that one item of one construct has mapped: a loop or a mapper makes many.
  struct Group {
    const char *Name = nullptr;
    Site MadeAt;
    size_t Count = 0;
    size_t Bytes = 0;
    uintptr_t Device = 0; ///< Where one of them lies.

    /// "'a[0:n]' (1.5 MiB)", or "'row[0:n]' (8 MiB in 100 mappings)".
    std::string describe() const;
  };

  std::vector<Group> Groups; ///< The most bytes first.
  size_t Count = 0;
  size_t Bytes = 0;
};

/// Needs the table's lock, as a reader at least. Blame may name another site than the one that made
/// a mapping.
Census takeCensus(const MappingTable &Table,
                  llvm::function_ref<Site(const Mapping &)> Blame = nullptr);

} // namespace ferry

#endif // FERRY_MAPPING_CENSUS_H
