/// \file
/// The one Runtime that the exported functions share, and the choice of a device for them.
#ifndef FERRY_PROCESS_PROCESS_H
#define FERRY_PROCESS_PROCESS_H

#include "libomptarget/runtime/Runtime.h"

namespace ferry {

/// Never destroyed, so it serves static destructors too.
Runtime &runtime();
/// For tests and benchmarks, which bring plugins of their own. Null restores the process's.
void substituteRuntime(Runtime *Substitute);

/// The prepared device that a construct runs on, or null for the host. -1 is the default device.
/// Stops the program if the number is wrong, or if offload is mandatory and impossible.
OffloadDevice *deviceForConstruct(const clang::Location *Where, int64_t Number);

/// Why deviceForConstruct has chosen the host. Nothing if the program asked for it.
std::optional<std::string> whyNoDevice(int64_t Number);

/// As deviceForConstruct, for a routine such as omp_target_alloc, to which -1 is the host.
OffloadDevice *deviceForRoutine(const char *Routine, int64_t Number);

/// Stops the program with "file:line: Doing: cause".
[[noreturn]] void fail(const clang::Location *Where, const llvm::Twine &Doing, llvm::Error Cause);

} // namespace ferry

#endif // FERRY_PROCESS_PROCESS_H
