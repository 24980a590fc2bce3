/// \file
/// flang puts private arrays and temporaries on the heap, which costs a GPU a hundred times the
/// work of a typical iteration.
#ifndef FERRY_COMPILER_READER_FLANG_STACKARRAYS_H
#define FERRY_COMPILER_READER_FLANG_STACKARRAYS_H

#include "llvm/IR/Module.h"

namespace ferry::flang {

/// Makes locals of those that the body of an innermost `teams` or `parallel` allocates and frees.
void moveArraysToStack(llvm::Module &Device);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_STACKARRAYS_H
