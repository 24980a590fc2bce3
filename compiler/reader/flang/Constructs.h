/// \file
/// Brings flang's code for `teams` and `parallel`, which is made for libomp, into form for each
/// device.
#ifndef FERRY_COMPILER_READER_FLANG_CONSTRUCTS_H
#define FERRY_COMPILER_READER_FLANG_CONSTRUCTS_H

#include "compiler/ir/Calls.h"

namespace ferry::flang {

/// For the host and the CPU device.
void readForCpu(llvm::Module &M);
/// Afterwards the views of reader/ describe it. Its scalars must still be in memory.
void readForGpu(llvm::Module &M);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_CONSTRUCTS_H
