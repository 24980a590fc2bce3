/// \file
/// Sorts ferry-fc's arguments by the step that takes them.
#ifndef FERRY_COMPILER_DRIVER_FORTRANARGUMENTS_H
#define FERRY_COMPILER_DRIVER_FORTRANARGUMENTS_H

#include "compiler/driver/Arguments.h"

#include "llvm/Support/Error.h"

namespace ferry {

/// Gives flang's spelling to the options of nvfortran that ferry-fc knows, and leaves no response
/// file.
llvm::Expected<Flags> respellFortranOptions(const Flags &Arguments);

struct FortranArguments {
  explicit FortranArguments(const Flags &Arguments);

  Flags Sources;    ///< Fortran's.
  Flags ForFlang;   ///< Without inputs, the output, and what only a link uses.
  Flags ForDevices; ///< For Clang's compilation.
  Flags ForLink;    ///< With all inputs, in their places.
  bool Optimises = false, HasDebugInfo = false;
  bool OnlyFlang = false; ///< The result is text or bitcode, or nothing.
};

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FORTRANARGUMENTS_H
