/// \file
/// A function that may reach a region must be ready for a main thread to call it, and so keeps its
/// locals where other threads can reach them. Most callers are no main thread: code inside a
/// region, and kernels that are not Forked. Those get copies that need none of that.
#ifndef FERRY_COMPILER_LOWER_UNFORKED_H
#define FERRY_COMPILER_LOWER_UNFORKED_H

#include "llvm/IR/Module.h"

namespace ferry {

void markAsUnforked(llvm::Function &F);
/// Whether no thread that runs F can fork.
bool isUnforked(const llvm::Function &F);

/// Has all such code call copies, which are marked in their turn.
void copyForUnforkedCallers(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_UNFORKED_H
