/// \file
/// Keeps `nowait` working where libomp's "hidden helper" threads, which run target tasks, do not.
///
/// libomp stops those threads for good when any thread that it knows ends, and a forked child has
/// none; either way it crashes or hangs at the next target task. So Ferry stands in for
/// pthread_key_create, and decides when libomp hears of a thread's end. A few ends are kept from
/// it, at the price of its records of those threads. After that the helpers retire, and target
/// tasks are ordinary ones, which run on the threads of their team.
#ifndef FERRY_PROCESS_HIDDENHELPERS_H
#define FERRY_PROCESS_HIDDENHELPERS_H

#include <link.h>

namespace ferry::helpers {

/// The libomp that the process uses, which may go by another name, such as MKL's libiomp5.
const link_map *openmpLibrary();

/// Whether a new task may go to the helpers. If so, call endTask when its body has run.
bool beginTask();
void endTask();
/// Whether a task has begun and not ended.
bool haveTasks();

/// No later task goes to the helpers.
void retire();

/// Whether this is a forked child in which libomp, when it shuts down, would wait for ever for its
/// parent's helpers.
bool wereLostInFork();

} // namespace ferry::helpers

#endif // FERRY_PROCESS_HIDDENHELPERS_H
