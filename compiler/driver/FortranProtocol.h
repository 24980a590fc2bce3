/// \file
/// What ferry-fc and the pass plugin tell each other.
#ifndef FERRY_COMPILER_DRIVER_FORTRANPROTOCOL_H
#define FERRY_COMPILER_DRIVER_FORTRANPROTOCOL_H

#include "llvm/ADT/StringExtras.h"

namespace ferry::fortran {

/// What -stdpar becomes.
inline constexpr char ConcurrentOption[] = "-fdo-concurrent-to-openmp=device";

/// For flang: the path at which it will have saved the file's FIR.
inline constexpr char FirVariable[] = "__FERRY_FIR";
/// For flang, if the user has not asked for optimisation. It runs at -O1 all the same, since it
/// then writes out the array intrinsics, for which devices have no runtime.
inline constexpr char UnoptimisedVariable[] = "__FERRY_UNOPTIMISED";
/// For Clang: the path of DeviceSource.
inline constexpr char DeviceSourceVariable[] = "__FERRY_FORTRAN_DEVICE_CODE";

/// What the plugin leaves beside the FIR, if the file has anything for devices.
inline constexpr char DeviceSource[] = "/device.bc", Carrier[] = "/carrier.c";
/// What it leaves in their place if it needs a second run, on the preprocessed file. flang keeps no
/// lines for a procedure that begins in an included one, and see FortranDirectives.h.
inline constexpr char WantsFlatSource[] = "/flatten";
/// The same if constructs move variables without their allocatable components. Each has a line
/// "LINE:FILE/VARIABLE", with the construct's place, and a component "LINE:FILE/%PATH".
inline constexpr char WantedMappers[] = "/mappers";

/// An item without subscripts and blanks, in lower case.
inline std::string pathOf(llvm::StringRef Item) {
  std::string Path;
  for (int Depth = 0; const char Each : Item) {
    Depth += Each == '(';
    if (!Depth && Each != ' ')
      Path += llvm::toLower(Each);
    Depth -= Each == ')';
  }
  return Path;
}

} // namespace ferry::fortran

#endif // FERRY_COMPILER_DRIVER_FORTRANPROTOCOL_H
