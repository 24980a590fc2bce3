/// \file
/// Which threads are at work inside Ferry. Only `fork` and `exit` ask: such a thread may hold a
/// lock, have data in transit, or need libomp and the driver.
#ifndef FERRY_SUPPORT_ACTIVITY_H
#define FERRY_SUPPORT_ACTIVITY_H

#include <atomic>
#include <cstdint>

namespace ferry {

/// One thread's state, which only that thread changes. Records are reused but never freed.
class alignas(128) Activity {
public:
  /// Lasts until the thread ends.
  static Activity &mine();
  /// In a forked child, the answer for the moment of the fork. Takes no lock.
  static bool ofOtherThreads();

  /// These nest, and cost a plain load and store.
  void begin() {
    add(1);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  void end() { add(-1); }

private:
  struct Tenancy;

  void add(int32_t Step) {
    Depth.store(Depth.load(std::memory_order_relaxed) + Step, std::memory_order_release);
  }

  std::atomic<int32_t> Depth = 0;
  std::atomic<bool> IsTaken = true;
  Activity *Older = nullptr;
};

/// Marks the calling thread while it lives.
class AtWork {
public:
  AtWork() { Mine.begin(); }
  ~AtWork() { Mine.end(); }
  AtWork(const AtWork &) = delete;
  AtWork &operator=(const AtWork &) = delete;

private:
  Activity &Mine = Activity::mine();
};

} // namespace ferry

#endif // FERRY_SUPPORT_ACTIVITY_H
