/// \file
/// Builds for Intel GPUs, and the options by which users of Intel's compiler ask for them.
#ifndef FERRY_COMPILER_DRIVER_INTELTARGETS_H
#define FERRY_COMPILER_DRIVER_INTELTARGETS_H

#include "compiler/driver/Flags.h"

namespace ferry {

inline constexpr llvm::StringLiteral SpirvTriple = "spirv64-intel";

/// Arguments in Clang's words: -fiopenmp and -qopenmp become -fopenmp, spir64 and spir64_gen become
/// SpirvTriple, and what -Xs has for ocloc goes to the device link.
Flags respellIntelOptions(llvm::ArrayRef<std::string> Arguments);

/// What a build needs beyond offloadFlags if SpirvTriple is among its targets. A step may leave
/// some unused.
llvm::Expected<Flags> spirvFlags(const Toolchain &Tools, bool LtoRefused);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_INTELTARGETS_H
