/// \file
/// The flags that make a stock Clang build for Ferry. The wrappers, `ferry env` and `ferry flags`
/// all take theirs from here.
#ifndef FERRY_COMPILER_DRIVER_FLAGS_H
#define FERRY_COMPILER_DRIVER_FLAGS_H

#include "compiler/driver/Arguments.h"
#include "compiler/driver/Toolchain.h"

namespace ferry {

inline constexpr llvm::StringLiteral NvptxTriple = "nvptx64-nvidia-cuda";
inline constexpr const char *CpuTriple = "x86_64-pc-linux-gnu";

/// What an offload build needs, but for its targets. The flags go before the user's, which then
/// override them, and Clang does not warn about those that a step leaves unused.
Flags offloadFlags(const Toolchain &Tools, const Request &Build);

/// What OpenMP on the host alone needs: omp.h, where Clang has none.
Flags hostFlags(const Toolchain &Tools);

/// What puts the headers that add to the system's, for GPU code, in front of those.
std::string gpuHeaderFlag(const Toolchain &Tools);

/// What gives Option, one of LinkProtocol.h with its value, to Ferry's device link.
Flags deviceLinkOption(const Toolchain &Tools, const llvm::Twine &Option);

/// Added, bracketed so that Clang does not warn about those that a step leaves unused.
Flags withoutUnusedWarnings(Flags Added);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FLAGS_H
