/// \file
/// The reader's steps for Fortran. ferry-fc runs flang with the pass plugin, which leaves the
/// devices' part of the file in a folder. Clang then compiles a file of C for each device, and the
/// plugin fills it.
#ifndef FERRY_COMPILER_READER_FLANG_FLANG_H
#define FERRY_COMPILER_READER_FLANG_FLANG_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry::flang {

/// In flang: mends the host's code, and saves the devices'.
llvm::Error splitFortran(llvm::Module &Host);
/// In Clang, for a device.
llvm::Error adoptFortran(llvm::Module &Carrier);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_FLANG_H
