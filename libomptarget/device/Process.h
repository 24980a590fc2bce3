/// \file
/// How Ferry's own threads and pins live inside somebody else's process: CPUs, signals and fork.
#ifndef FERRY_DEVICE_PROCESS_H
#define FERRY_DEVICE_PROCESS_H

#include <cstdint>
#include <mutex>
#include <optional>
#include <pthread.h>

namespace ferry {

/// How many CPUs the process may use, wherever OpenMP has bound the calling thread.
unsigned processCpuCount();

/// Starts a joinable thread that may run on all of the process's CPUs and takes none of the
/// program's asynchronous signals. Its stack is at least the usual size. Empty if the system
/// refuses.
std::optional<pthread_t> startBackgroundThread(const char *Name, void *(*Body)(void *),
                                               void *Argument, size_t StackBytes = 0);

/// Tells an object about the forks since it was made.
class ForkTracker {
public:
  ForkTracker();

  /// Whether this is a copy in a child, where the object's threads and pins do not exist.
  bool inChild() const;
  /// Whether a fork has begun.
  bool hasForked() const;

  /// No thread forks while the result lives.
  static std::unique_lock<std::mutex> holdForks();

private:
  uint64_t Depth;
  uint64_t ForksSeen;
};

} // namespace ferry

#endif // FERRY_DEVICE_PROCESS_H
