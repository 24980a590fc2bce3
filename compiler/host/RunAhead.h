/// \file
/// Moves the wait for a region's kernel down to the first point where the program could tell, so
/// that a run of regions queues its kernels.
///
/// That point is any call that this file cannot see into, any atomic or volatile access, and the
/// end of the function. Before any other access the library is told the address, and waits if a
/// device could reach it. A function with regions that is called next to other regions gets a
/// copy which returns without waiting, and so does one that other files can call: see Relays.h.
#ifndef FERRY_COMPILER_HOST_RUNAHEAD_H
#define FERRY_COMPILER_HOST_RUNAHEAD_H

#include "llvm/IR/Module.h"

namespace ferry {

/// For optimised code, in which little is left between two launches.
void letHostRunAhead(llvm::Module &Host);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_RUNAHEAD_H
