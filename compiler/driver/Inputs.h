/// \file
/// Adapts the arguments that Clang would mishandle when it builds for several targets at once.
#ifndef FERRY_COMPILER_DRIVER_INPUTS_H
#define FERRY_COMPILER_DRIVER_INPUTS_H

#include "compiler/driver/Arguments.h"

#include "llvm/Support/Error.h"

namespace ferry {

/// Keeps flags for the host from devices, and gives each target its own reading of standard input
/// and of precompiled headers. Fails for source that has been preprocessed for the host.
llvm::Expected<Flags> adaptArguments(const Flags &Arguments, const Request &Build, bool OpenAcc);

/// No precompiled header serves both the host and a device, and Ferry's plugin must see each
/// construct as it is parsed. So in its place goes a file that includes the header. Call after a
/// syntax check.
llvm::Error writeHeaderStandIns(const Request &Build);

/// Whether a static library of this link may hold device code. Clang takes such code only for the
/// targets that some object of the link has too.
bool mayLinkDeviceArchive(const Request &Build);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_INPUTS_H
