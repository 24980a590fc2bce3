/// \file
/// The targets of a build: which are valid, and how Clang must be told of several at once.
#ifndef FERRY_COMPILER_DRIVER_TARGETS_H
#define FERRY_COMPILER_DRIVER_TARGETS_H

#include "compiler/driver/Options.h"

namespace ferry {

/// Their cubins and PTX serve every GPU that CUDA 13 supports.
inline constexpr const char *CommonArchitectures[] = {"sm_75", "sm_80", "sm_90"};

/// What gives Flag to the compiler of NVIDIA code, and not to the host's or another device's.
Flags forNvptxOnly(const llvm::Twine &Flag);

/// Whether Arguments hold Clang's older way to name a GPU: -Xopenmp-target -march=sm_90.
bool namesArchitectureThroughClang(llvm::ArrayRef<std::string> Arguments);

/// What to build for a GPU of architecture Name: that, or sm_90 if it is newer than this Clang.
std::string nearestArchitecture(const Toolchain &Tools, const std::string &Name);

/// The flags that name Chosen's targets. An error lists the valid choices.
llvm::Expected<Flags> targetFlags(const Toolchain &Tools, const Options &Chosen);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_TARGETS_H
