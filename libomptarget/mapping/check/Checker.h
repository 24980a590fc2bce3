/// \file
/// FERRY_CHECK for one device: follows each mapping from its allocation to its release.
#ifndef FERRY_MAPPING_CHECK_CHECKER_H
#define FERRY_MAPPING_CHECK_CHECKER_H

#include "libomptarget/mapping/MappingTable.h"
#include "libomptarget/mapping/check/Watched.h"

#include <map>
#include <set>

namespace ferry::check {

/// Any thread may call any function, but not with the table's lock, which comes after Mutex. A
/// finding that may be intended is printed as a warning; any other is returned as an error.
class Checker {
public:
  Checker(Device &Target, MappingTable &Table) : Target(Target), Table(Table) {}

  /// For Work's new entries, which are in transit and have not been sent yet.
  llvm::Error didAllocate(const Construct &Work, Queue &Through);
  void didSend(const Construct &Work);
  void didFetch(const Construct &Work);
  /// For a construct whose exit has been planned. A region's lowers no count of references.
  void didLeave(const Construct &Work, bool IsRegion);
  llvm::Error willRelease(const Block &Vacant, Queue &Through);

  void didDeclare(const Mapping &Entry);
  void willUndeclare(uintptr_t OnDevice);

  /// Warns of all that constructs have mapped and not unmapped.
  void reportLeftovers();

private:
  friend class RegionCheck;

  /// The mapping whose block holds the address, or null. Needs Mutex.
  Watched *find(uintptr_t OnDevice);
  /// These need Mutex too.
  void noteEmptySections(const Construct &Work);
  void noteEntry(const Construct &Work);

  Device &Target;
  MappingTable &Table;
  /// Held by the region that runs, so that what it does is blamed on it. Comes before Mutex.
  std::timed_mutex Turn;

  std::mutex Mutex;                     ///< Guards all that follows.
  std::map<uintptr_t, Watched> Watches; ///< By the start of the block.
  std::vector<uintptr_t> Declared;      ///< The keys of those that any region may use.
  /// The host addresses of pointers whose sections were empty, so that they rightly stay unmapped.
  std::set<uintptr_t> Idle;
  uint64_t Seeds = 0;
};

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_CHECKER_H
