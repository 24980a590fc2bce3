/// \file
/// A library's constructor runs under the loader's lock, without which no device can start. If it
/// waited for another thread's first region, neither would go on.
#ifndef FERRY_COMPILER_HOST_THREADS_H
#define FERRY_COMPILER_HOST_THREADS_H

#include "llvm/IR/Module.h"

namespace ferry {

/// In code for a shared library: has each place that starts threads which may offload tell Ferry's
/// library first, once.
void announceThreads(llvm::Module &Host);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_THREADS_H
