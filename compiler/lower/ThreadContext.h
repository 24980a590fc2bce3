/// \file
/// Gives the runtime's per-thread context (deviceRTL/Context.h) a home.
///
/// It is a local of the kernel. Functions that are not inlined there find it through one pointer in
/// shared memory: each thread's stack has the same addresses, so that pointer serves them all.
#ifndef FERRY_COMPILER_LOWER_THREADCONTEXT_H
#define FERRY_COMPILER_LOWER_THREADCONTEXT_H

#include "abi/DeviceInterface.h"
#include "compiler/lower/Runtime.h"

namespace ferry {

inline constexpr char ContextPointerName[] = "__ferry_context_address";

/// Makes Root, a function in which threads start, the owner of a new context.
void beginContext(llvm::Function &Root, abi::Execution Mode, const Runtime &Library);

/// The same for the constructors and destructors of globals.
void beginContextsOfStructors(llvm::Module &M, const Runtime &Library);

/// Replaces each request for the context, once the runtime is inlined.
void resolveContexts(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_THREADCONTEXT_H
