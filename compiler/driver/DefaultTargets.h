/// \file
/// The targets of a build that names none.
#ifndef FERRY_COMPILER_DRIVER_DEFAULTTARGETS_H
#define FERRY_COMPILER_DRIVER_DEFAULTTARGETS_H

#include "compiler/driver/Options.h"

#include <string>

namespace ferry {

/// Adds this machine's GPUs to Chosen, as the runtime will see them. Without any, it adds the
/// common architectures if Chosen wants GPUs, else the CPU device. Starts no device. Returns words
/// that tell the user what was chosen, and why.
std::string addDefaultTargets(const Toolchain &Tools, Options &Chosen);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_DEFAULTTARGETS_H
