/// \file
/// Those options of NVIDIA's compilers that Clang has under other names, or has no use for.
#ifndef FERRY_COMPILER_DRIVER_NVCOPTIONS_H
#define FERRY_COMPILER_DRIVER_NVCOPTIONS_H

#include "compiler/driver/Arguments.h"

#include "llvm/Support/Error.h"

namespace ferry {

/// Toolkit is the folder that an option has chosen, or empty.
llvm::Expected<Flags> respellNvcOptions(const Flags &Arguments, const std::string &Toolkit);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_NVCOPTIONS_H
