/// \file
/// The data constructs that have raised one mapping's count, and that no exit has answered.
#ifndef FERRY_MAPPING_CHECK_ENTRIES_H
#define FERRY_MAPPING_CHECK_ENTRIES_H

#include "libomptarget/mapping/Site.h"

#include <cstdint>
#include <vector>

namespace ferry::check {

/// The program does not say which `enter data` an `exit data` is for. One that could be for several
/// is left unpaired. Not thread-safe, and borrows nothing from the program.
class OpenEntries {
public:
  void enter(const Site &At);
  void exit(const Site &At);

  /// One that surely lacks an exit. Failing that, all that may, the latest first.
  std::vector<Site> suspects() const;

private:
  struct Entry {
    Site At;
    uint64_t Count;
  };

  std::vector<Entry> Open; ///< One for each site, the latest first.
  uint64_t Unpaired = 0;
};

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_ENTRIES_H
