/// \file
/// What a Clang command line asks for, as far as Ferry's flags depend on it.
#ifndef FERRY_TOOLS_TOOLCHAIN_ARGUMENTS_H
#define FERRY_TOOLS_TOOLCHAIN_ARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"

namespace ferry {

struct Request {
  bool HasInput = false; ///< False for queries such as --version.
  bool Links = false;    ///< The result is a program or a shared library.
  bool OnlyPreprocesses = false;
  bool MayChooseDebugInfo = false; ///< The user has a -g option of their own.
  bool OpenMP = false;
  bool OpenMPRefused = false; ///< -fno-openmp has the last word.
  bool NamesTarget = false;
  bool NamesGpu = false;
  bool KernelLanguage = false; ///< The source is CUDA or HIP, which share --offload-arch.

  bool offloadsOpenMP() const { return OpenMP && NamesTarget && !KernelLanguage; }
};

/// Arguments excludes the program's name. Response files are read; one that cannot be read is left
/// for Clang to report.
Request classifyArguments(llvm::ArrayRef<const char *> Arguments);

} // namespace ferry

#endif // FERRY_TOOLS_TOOLCHAIN_ARGUMENTS_H
