/// \file
/// Checks what a kernel's fast form assumes of its parameters (abi::KernelTraits).
#ifndef FERRY_LIBOMPTARGET_LAUNCH_FASTFORM_H
#define FERRY_LIBOMPTARGET_LAUNCH_FASTFORM_H

#include "abi/KernelAbi.h"
#include "libomptarget/mapping/MappingTable.h"
#include "libomptarget/mapping/Plan.h"

namespace ferry {

/// For abi::LaunchBlock::Tallies. Call before chooseForm.
bool mayTally(const abi::KernelTraits &Traits, const MappingTable &Table, Construct &Work);

/// Call before the items are mapped. If all holds, sets Block.TakesFastForm and copies the carried
/// items into the block. Those then need no mapping, and with DropsCarried become literals.
void chooseForm(const abi::KernelTraits &Traits, const MappingTable &Table, Construct &Work,
                abi::LaunchBlock &Block, bool DropsCarried);

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_LAUNCH_FASTFORM_H
