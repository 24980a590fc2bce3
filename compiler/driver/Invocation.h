/// \file
/// From a wrapper's arguments to Clang's.
#ifndef FERRY_COMPILER_DRIVER_INVOCATION_H
#define FERRY_COMPILER_DRIVER_INVOCATION_H

#include "compiler/driver/Options.h"

namespace ferry {

/// An offload build, with FERRY_FLAGS and the wrappers' own options taken into account.
struct Invocation {
  Toolchain Tools;
  Options Chosen;
  Request Build;
  Flags Targets;      ///< Clang's flags for the targets.
  Flags Arguments;    ///< What is left of the site's and the user's, in that order.
  std::string Notice; ///< Explains the targets, if they are the default ones.

  /// All of Clang's arguments.
  Flags clangArguments() const;

  /// Clang's arguments for an object that has all the targets and no code.
  Flags emptyObject(const std::string &Output) const;

  /// Clang's arguments for a link to Output of each object that this build makes, if the user wants
  /// what a device link reports or keeps. An object alone seldom links, but that shows only later.
  std::vector<Flags> trialLinks(const std::string &Output) const;
};

/// If nothing names a target, chooses the default ones.
llvm::Expected<Invocation> planInvocation(const Toolchain &Tools,
                                          llvm::ArrayRef<std::string> Arguments);

/// Clang's arguments for a wrapper's query, or for its build with -fno-openmp. The wrappers' own
/// options are checked and dropped: a Makefile gives them also to commands with no use for them.
llvm::Expected<Flags> argumentsWithoutOffload(const Toolchain &Tools,
                                              llvm::ArrayRef<std::string> Arguments);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_INVOCATION_H
