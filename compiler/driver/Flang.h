/// \file
/// Runs flang, which is Program. Each function returns its exit status.
#ifndef FERRY_COMPILER_DRIVER_FLANG_H
#define FERRY_COMPILER_DRIVER_FLANG_H

#include "compiler/driver/FortranArguments.h"
#include "compiler/driver/Toolchain.h"

namespace ferry {

/// Compiles Source to Object, which is alone in a scratch folder. The pass plugin leaves the
/// devices' code there too.
llvm::Expected<int> compileForHost(const std::string &Program, const Toolchain &Tools,
                                   const FortranArguments &Given, const std::string &Source,
                                   const std::string &Object);

/// For text, bitcode or a check.
llvm::Expected<int> runFlangAlone(const std::string &Program, const Flags &Arguments,
                                  const std::string &Scratch);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FLANG_H
