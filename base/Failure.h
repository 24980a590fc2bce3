/// \file
/// The per-thread text behind a plugin's `lastError`.
#ifndef FERRY_BASE_FAILURE_H
#define FERRY_BASE_FAILURE_H

#include "ferry/plugin.h"

namespace ferry {

/// Records the cause of this thread's failure and returns Status. Does not allocate, and works
/// while the thread or the process is ending.
[[gnu::cold, gnu::format(printf, 2, 3)]] ferry_status fail(ferry_status Status, const char *Format,
                                                           ...);

const char *lastError();

} // namespace ferry

#endif // FERRY_BASE_FAILURE_H
