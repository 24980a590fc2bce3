/// \file
/// The CUDA toolkits of this machine. Errors list those that there are.
#ifndef FERRY_COMPILER_DRIVER_TOOLKITS_H
#define FERRY_COMPILER_DRIVER_TOOLKITS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace ferry {

/// The folder of the toolkit whose version is Version: "13.0", or "13" for any 13.x.
/// Without a version, the one that the environment names, or else the first that is found.
llvm::Expected<std::string> findToolkit(llvm::StringRef Version);

std::string headersOf(const std::string &Folder);

/// Conda keeps a toolkit's headers apart from its programs, and Clang would then not know its
/// version. This is their folder in the environment that Programs belongs to, or empty.
std::string condaToolkit(llvm::StringRef Programs);

/// Fails unless Folder holds a toolkit.
llvm::Error checkToolkit(llvm::StringRef Folder);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_TOOLKITS_H
