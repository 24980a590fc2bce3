/// \file
/// OpenMP's mapping rules: they change the table and fill in a Plan, and move no data.
///
/// Unless it says otherwise, a function takes the table's lock itself, and may wait for another
/// thread's data to finish moving. After a failure the table may hold entries that stay in transit
/// for ever, so the program must end.
#ifndef FERRY_MAPPING_PLANNING_H
#define FERRY_MAPPING_PLANNING_H

#include "libomptarget/mapping/MappingTable.h"
#include "libomptarget/mapping/Plan.h"

namespace ferry {

class Device;

enum class EntryKind : uint8_t {
  Data,            ///< `target data` or `target enter data`; ended by planExit.
  Region,          ///< `target`; ended by planRegionExit on the same Construct.
  RegionWithParcel ///< The same, for a launch that can carry a parcel.
};

/// Maps the items and allocates their memory. What Steps.Inbound touches stays in transit until
/// finishEntry, as does all that is new under FERRY_CHECK; a parcel's entries stay so until they
/// are unmapped.
llvm::Error planEntry(MappingTable &Table, Device &Target, Construct &Work, EntryKind Kind);
void finishEntry(MappingTable &Table, Plan &Steps);

/// Drop references. If Steps.Outbound is not empty, entries that lost their last one stay in
/// transit until finishExit; otherwise they are gone already.
llvm::Error planExit(MappingTable &Table, Construct &Work);
void planRegionExit(MappingTable &Table, Construct &Work);
void finishExit(MappingTable &Table, Plan &Steps);

llvm::Error planUpdate(MappingTable &Table, Construct &Work);

/// Resolves a region's items without changing the table, if all are present and nothing has to
/// move. Writes to no memory but Work's own. Until endLoan, no entry that it found is removed.
bool borrow(const MappingTable &Table, Construct &Work);
/// False if the loan has become references meanwhile, and the region needs planRegionExit.
bool endLoan(const MappingTable &Table, Construct &Work);
/// Whether borrow would succeed now.
bool canBorrow(const MappingTable &Table, Construct &Work);
/// Ends Work's loan by adding its items to those of Into, which is empty or has borrowed from the
/// same table, and which then ends as one region does. False, with no change, if Work has no loan
/// or either has become references.
bool passLoan(const MappingTable &Table, Construct &Work, Construct &Into);

} // namespace ferry

#endif // FERRY_MAPPING_PLANNING_H
