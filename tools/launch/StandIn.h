/// \file
/// Puts Ferry under a program that was linked against LLVM's libomptarget.
#ifndef FERRY_TOOLS_LAUNCH_STANDIN_H
#define FERRY_TOOLS_LAUNCH_STANDIN_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Changes this process's environment, so that the program at this path, and any that it starts,
/// load Ferry in place of libomptarget 19 or 22. Fails if the program needs a libomptarget that
/// Ferry cannot stand in for. Call it last before starting the program.
llvm::Error standInForLlvm(llvm::StringRef Program);

} // namespace ferry

#endif // FERRY_TOOLS_LAUNCH_STANDIN_H
