/// \file
/// The threads on which deferred target tasks run. libomp has "hidden helpers" for that, but stops
/// them for good when any thread that it knows ends, and a forked child has none.
#ifndef FERRY_LIBOMPTARGET_PROCESS_WORKERS_H
#define FERRY_LIBOMPTARGET_PROCESS_WORKERS_H

#include <functional>

namespace ferry::workers {

/// Whether this thread may post: it is no worker itself, and there is one or one can be started.
bool areAvailable();

/// Work runs on the first that is free. They start as they are needed, and sleep when idle.
void post(std::function<void()> Work);

/// These count the work that is posted or yet to be, for the end of the process.
void beginTask();
void endTask();
/// The same for threads that have made such tasks. They may be waiting in libomp when those end.
void addCreator();
void dropCreator();
bool haveTasksOrCreators();

} // namespace ferry::workers

#endif // FERRY_LIBOMPTARGET_PROCESS_WORKERS_H
