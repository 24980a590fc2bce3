/// \file
/// Brings Clang's code for a GPU into the form that the views of this folder describe.
/// flang/ brings Fortran as far as this step.
#ifndef FERRY_COMPILER_READER_CLANG_H
#define FERRY_COMPILER_READER_CLANG_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Afterwards every thread that enters a kernel runs its body, each kernel has its KernelFacts, and
/// the only pieces of a construct that are still functions are regions, tasks and callbacks.
llvm::Error readClangsCode(llvm::Module &M);

/// The first two parameters of a construct's body point to thread numbers, which only ever go back
/// to the runtime. Leaves them unused.
void forgetThreadNumbers(llvm::Function &Body);

/// Whether F is a piece of a construct, so that only code inside a region calls it.
bool isOutlined(const llvm::Function &F);
/// Whether F holds anything whose view needs the function's scalars in SSA form.
bool hasConstructs(llvm::Function &F);

/// Whether this is a C++ class's table of virtual functions.
bool isVirtualTable(const llvm::Value &Global);
/// Whether this says if a function's static local has been initialised.
bool isStaticGuard(const llvm::Value &Global);

} // namespace ferry

#endif // FERRY_COMPILER_READER_CLANG_H
