/// \file
/// The targets of a build that names none.
#ifndef FERRY_TOOLS_TOOLCHAIN_DEFAULTTARGETS_H
#define FERRY_TOOLS_TOOLCHAIN_DEFAULTTARGETS_H

#include "tools/toolchain/Toolchain.h"

#include <string>

namespace ferry {

struct DefaultTargets {
  bool AreGpus;
  std::string Flag;
  std::string Explanation; ///< Tells the user what was chosen, and why.
};

/// This machine's GPUs, as the runtime will see them, else the CPU device. Starts no device.
DefaultTargets findDefaultTargets(const Toolchain &Tools);

} // namespace ferry

#endif // FERRY_TOOLS_TOOLCHAIN_DEFAULTTARGETS_H
