/// \file
/// `use_device_addr` of an array with a descriptor. flang reads a descriptor at the address that
/// the runtime returns, which is on the device.
#ifndef FERRY_COMPILER_READER_FLANG_DEVICEADDRESSES_H
#define FERRY_COMPILER_READER_FLANG_DEVICEADDRESSES_H

#include "compiler/reader/flang/Notes.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry::flang {

/// Gives it a copy of the host's descriptor that leads to the device's data. Call this while the
/// items have flang's names.
llvm::Error describeDeviceAddresses(llvm::Module &Host, const Notes &Known);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_DEVICEADDRESSES_H
