/// \file
/// The features of Fortran that device code lacks.
#ifndef FERRY_COMPILER_READER_FLANG_REFUSALS_H
#define FERRY_COMPILER_READER_FLANG_REFUSALS_H

#include "compiler/reader/flang/Notes.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry::flang {

/// Whether it describes a derived type to Fortran's runtime. Devices get none of these.
bool isTypeInformation(const llvm::Value &Global);

/// Device holds Ferry's routines by now. The error names the first such feature, and its line.
llvm::Error refuseWhatDevicesLack(llvm::Module &Device);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_REFUSALS_H
