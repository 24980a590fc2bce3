/// \file
/// The lasting objects that events point to. Any thread may call any function.
#ifndef FERRY_TRACE_CATALOGUE_H
#define FERRY_TRACE_CATALOGUE_H

#include "libomptarget/trace/Event.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace ferry::trace {

/// The one object that equals Value but for its Id. For a Site, a Label or KernelFacts.
template <typename T> const T *intern(T Value);

/// What Find answered when this thread last asked about Key, which points into the program or to
/// one of its kernels. Variant tells several questions about one key apart.
uintptr_t recall(const void *Key, uint64_t Variant, llvm::function_ref<uintptr_t()> Find);

template <typename T> const T *recall(const void *Key, llvm::function_ref<const T *()> Find) {
  return reinterpret_cast<const T *>(
      recall(Key, 0, [&] { return reinterpret_cast<uintptr_t>(Find()); }));
}

/// Makes all threads forget their answers, because code is being unloaded.
void forgetKeys();

} // namespace ferry::trace

#endif // FERRY_TRACE_CATALOGUE_H
