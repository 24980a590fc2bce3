/// \file
/// What a Clang command line asks for, as far as Ferry's flags depend on it.
#ifndef FERRY_COMPILER_DRIVER_ARGUMENTS_H
#define FERRY_COMPILER_DRIVER_ARGUMENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace ferry {

using Flags = std::vector<std::string>;

struct Request {
  bool HasInput = false; ///< False for queries such as --version.
  bool Links = false;    ///< The result is a program or a shared library.
  bool OnlyPreprocesses = false;
  bool OnlyChecks = false;   ///< -fsyntax-only or -###
  bool MakesObjects = false; ///< -c
  bool LtoRefused = false;   ///< -fno-offload-lto has the last word.
  bool IsStatic = false;     ///< -static or -static-pie
  bool Sanitizes = false;    ///< Some -fsanitize= is given.
  bool OpenMP = false;
  bool OpenMPRefused = false; ///< -fno-openmp has the last word.
  bool NamesTarget = false;
  bool NamesGpu = false;
  bool KernelLanguage = false; ///< The source is CUDA or HIP, which share --offload-arch.
  bool Relocates = false;      ///< -r
  Flags Inputs;
  Flags Headers, Preprocessed; ///< Those inputs that are of these kinds.
  Flags Libraries, Folders;    ///< The values of -l and -L.
  std::string Output;          ///< Empty without -o.

  bool precompiles() const {
    return !Headers.empty() && Headers == Inputs && !OnlyPreprocesses && !OnlyChecks;
  }
  bool usesFerrysLink() const { return Links && !KernelLanguage; }
};

/// Arguments excludes the program's name. Response files are read; one that cannot be read is left
/// for Clang to report.
Request classifyArguments(llvm::ArrayRef<std::string> Arguments);

/// Arguments, with each response file that can be read replaced by its words.
Flags expandResponseFiles(llvm::ArrayRef<std::string> Arguments);

/// Whether the argument after Option is its value, and so neither an input nor a flag.
bool takesSeparateValue(llvm::StringRef Option);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_ARGUMENTS_H
