/// \file
/// Uses what a launch knows of a kernel's pointers: that they lead to different data, that it is
/// aligned, and that a small object is only read. The kernel gets a second copy of its code, which
/// assumes what its traits then list. The host sets LaunchBlock::TakesFastForm if all of that
/// holds.
#ifndef FERRY_COMPILER_NVPTX_FASTFORM_H
#define FERRY_COMPILER_NVPTX_FASTFORM_H

#include "llvm/IR/Function.h"

namespace ferry {

/// For optimised code, in which accesses can be traced to parameters; the link optimises it again.
/// Also tells LLVM that no parameter leads into shared memory.
void addFastForm(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_NVPTX_FASTFORM_H
