/// \file
/// Learns from the kernel, through userfaultfd, when the program gives up pages.
#ifndef FERRY_DEVICE_PAGEWATCHER_H
#define FERRY_DEVICE_PAGEWATCHER_H

#include "libomptarget/device/HostRange.h"
#include "libomptarget/device/Process.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <atomic>
#include <memory>
#include <semaphore.h>

namespace ferry {

/// Reports the watched ranges that munmap, mremap, brk, madvise or a fixed mmap takes away.
///
/// The kernel stops the thread that makes such a call until a monitor thread has read the event.
/// That thread may hold any lock, malloc's or the driver's, so the monitor takes no lock and never
/// allocates or frees. No page is ever protected, so the program's own accesses cost nothing.
///
/// Calls of watch and takeLosses are not concurrent. None is valid in a forked child.
class PageWatcher {
public:
  /// Null where the kernel or a sandbox does not allow it.
  static std::unique_ptr<PageWatcher> create();
  ~PageWatcher();
  PageWatcher(const PageWatcher &) = delete;
  PageWatcher &operator=(const PageWatcher &) = delete;

  /// False unless all of Pages is private, anonymous and writable: the pages of other memory can be
  /// replaced without an event.
  bool watch(HostRange Pages);

  /// Passes each range lost since the previous call to Report; ranges may be too wide. If the
  /// result is true, that includes every loss that any thread can have seen before this call.
  bool takeLosses(llvm::function_ref<void(HostRange)> Report);

  /// Sleeps until there may be losses to take, or until wake is called.
  void awaitLosses();
  void wake() { sem_post(&News); }

private:
  PageWatcher() { sem_init(&News, 0, 0); }
  bool start();
  bool enroll(HostRange Pages) const;
  bool settle() const;
  static void *monitor(void *Self);
  bool readEvents();
  void publish(HostRange Lost);

  int Events = -1;
  int StopRequest = -1;
  void *ProbePage = nullptr;
  std::optional<pthread_t> Monitor;
  sem_t News;

  std::atomic<bool> Reading = false; ///< The monitor may hold an event that it has not published.
  std::atomic<bool> Deaf = false;    ///< The program has closed our descriptors.
  std::atomic<bool> Overflowed = false;
  std::atomic<uint64_t> Published = 0;
  std::atomic<uint64_t> Taken = 0;
  std::array<HostRange, 1024> Losses; ///< A ring that the monitor fills.
};

} // namespace ferry

#endif // FERRY_DEVICE_PAGEWATCHER_H
