/// \file
/// The dynamic loader's lock, which must come before Ferry's own wherever both are held: a
/// library's constructors and destructors run under it, and call Ferry.
#ifndef FERRY_RUNTIME_LOADERLOCK_H
#define FERRY_RUNTIME_LOADERLOCK_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace ferry {

/// Runs Work while no other thread is inside dlopen or dlclose. Work may call those.
void underLoaderLock(llvm::function_ref<void()> Work);

/// Whether the caller is such Work.
bool isUnderLoaderLock();

/// Whether the program has called the loader on this thread, as with dlopen for a library whose
/// constructor runs now, so that it may hold its lock. Walks the stack.
bool isCalledByLoader();

} // namespace ferry

#endif // FERRY_RUNTIME_LOADERLOCK_H
