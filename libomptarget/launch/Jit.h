/// \file
/// Turns the bitcode of -fopenmp-target-jit into an image that the CUDA plugin loads.
#ifndef FERRY_LAUNCH_JIT_H
#define FERRY_LAUNCH_JIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Returns PTX for a GPU of this architecture: from the disk cache, or else from ferry-jit, which
/// it starts and waits for. Follows the LIBOMPTARGET_JIT_* settings, of which REPLACEMENT_OBJECT
/// may make the result a cubin. Any thread may call it.
llvm::Expected<std::string> compileBitcode(llvm::StringRef Bitcode, llvm::StringRef Architecture);

} // namespace ferry

#endif // FERRY_LAUNCH_JIT_H
