/// \file
/// The part of a Fortran file that devices run. flang compiles the file once, for the host: its
/// code for devices lacks barriers and schedules, and suits no CPU.
#ifndef FERRY_COMPILER_READER_FLANG_DEVICESOURCE_H
#define FERRY_COMPILER_READER_FLANG_DEVICESOURCE_H

#include "compiler/reader/flang/Notes.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry::flang {

/// The kernels, what `declare target` names, and all that those need, with Ferry's routines in
/// place of Fortran's runtime. Null if the file has nothing to do with devices.
llvm::Expected<std::unique_ptr<llvm::Module>> extractDeviceSource(llvm::Module &Host,
                                                                  const Notes &Known);

/// The C file in whose compilation a device takes Source. It brings in libdevice's functions.
std::string carrierOf(const llvm::Module &Source);
/// Moves Source into that file's module, with its target and options.
llvm::Error adoptDeviceSource(llvm::Module &Carrier, std::unique_ptr<llvm::Module> Source);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_DEVICESOURCE_H
