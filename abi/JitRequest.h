/// \file
/// How the host library calls ferry-jit, the program that compiles IR to PTX.
///
/// It is a process of its own, so that a user's program never holds libLLVM, and survives a
/// compiler that gives up. It explains a failure on standard error.
#ifndef FERRY_ABI_JITREQUEST_H
#define FERRY_ABI_JITREQUEST_H

namespace ferry::jit {

/// The positions of its arguments.
enum Argument {
  Program,
  Input,        ///< A file of bitcode or of textual IR.
  Output,       ///< Replaced by the whole PTX, or not at all.
  Architecture, ///< The GPU's, such as "sm_90".
  Level,        ///< 0 to 3.
  Passes,       ///< A pipeline as `opt` takes it, or empty.
  IrBefore,     ///< A file for the IR before the passes, or empty.
  IrAfter,
  ArgumentCount
};

} // namespace ferry::jit

#endif // FERRY_ABI_JITREQUEST_H
