/// \file
/// What a program would find on this machine, in this environment.
#ifndef FERRY_TOOLS_MACHINE_MACHINE_H
#define FERRY_TOOLS_MACHINE_MACHINE_H

#include "libomptarget/runtime/Discovery.h"

namespace ferry {

struct Machine : Discovery {
  std::optional<int32_t> DefaultDevice; ///< Empty if settings name none that exists.

  /// Code is null for a program with an image for every device. Starts no device.
  static Machine survey(const LibraryRef &Code = nullptr);
};

/// The error for an argument that a command does not know.
llvm::Error unexpectedArgument(llvm::StringRef Command, llvm::StringRef Argument);

} // namespace ferry

#endif // FERRY_TOOLS_MACHINE_MACHINE_H
