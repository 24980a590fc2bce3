/// \file
/// Where local variables live. Clang asks the runtime for each one whose address is taken, in case
/// another thread sees it. Most can go back on the stack; the rest need the block's shared memory.
#ifndef FERRY_COMPILER_LOWER_LOCALS_H
#define FERRY_COMPILER_LOWER_LOCALS_H

#include "compiler/lower/Runtime.h"

namespace ferry {

/// Clang turns a local with an `allocate` clause into one global for all threads, even in constant
/// memory, which they cannot write. Makes it a local again, unless it asked for the team's memory.
void restoreAllocatedLocals(llvm::Module &M);

/// Puts F's locals on the stack, which is right unless one of the share functions moves them on.
void makeLocalsPrivate(llvm::Function &F, const Runtime &Library);

/// For a function of the program's, which cannot know until it runs whether its thread may fork.
void shareFunctionLocals(llvm::Function &F, const Runtime &Library);

/// Gives each region of a Forked kernel the values of the scalars that it only reads, in place of
/// their addresses.
void captureByValue(llvm::Function &Kernel, const Runtime &Library);

/// Moves the locals of a Forked kernel that other threads may reach off the main thread's stack.
/// Returns whether the heap had to serve.
bool shareTeamLocals(llvm::Function &Kernel, const Runtime &Library);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_LOCALS_H
