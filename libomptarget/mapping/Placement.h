/// \file
/// Gives device memory to a construct's new mappings. Small ones share a block, the slab.
#ifndef FERRY_MAPPING_PLACEMENT_H
#define FERRY_MAPPING_PLACEMENT_H

#include "libomptarget/mapping/Planning.h"

namespace ferry {

/// Above this size, a copy of an item's own costs less than packing it.
inline constexpr size_t MaxPackedBytes = 64 << 10;

/// Places each new mapping that Work uses, in that order, keeping its alignment.
llvm::Error place(MappingTable &Table, Device &Target, const Construct &Work);

/// Places all new mappings in one block of at most abi::MaxParcelBytes: first those that only go to
/// the device, then those that go both ways, then those that only return. The result is null, and
/// nothing is placed, if there are none or they do not fit.
llvm::Expected<Block *> placeAsParcel(MappingTable &Table, Device &Target, const Construct &Work);

} // namespace ferry

#endif // FERRY_MAPPING_PLACEMENT_H
