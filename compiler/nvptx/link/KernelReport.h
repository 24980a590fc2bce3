/// \file
/// The device link's share of -Minfo=accel, which goes to compiler/driver/ReportProtocol.h.
#ifndef FERRY_COMPILER_NVPTX_LINK_KERNELREPORT_H
#define FERRY_COMPILER_NVPTX_LINK_KERNELREPORT_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ferry::link {

/// Reports how each kernel will run, and what in its optimised code keeps it slow.
void reportKernels(llvm::Module &M);

/// Reports each kernel's registers, spills and memory, from the output of `ptxas -v`.
void reportResources(llvm::StringRef Log, llvm::StringRef Architecture);

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_KERNELREPORT_H
