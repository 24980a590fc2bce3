/// \file
/// A reader-writer lock whose readers write only to a cache line of their own.
#ifndef FERRY_MAPPING_BIGREADERLOCK_H
#define FERRY_MAPPING_BIGREADERLOCK_H

#include <atomic>
#include <memory>
#include <mutex>

namespace ferry {

class BigReaderLock;
struct Construct;

/// Where one reader says what it is doing. Slots serve all locks, and are reused but never freed.
struct alignas(128) ReaderSlot {
  struct Vacate {
    void operator()(ReaderSlot *Slot) const { Slot->Taken.store(false, std::memory_order_release); }
  };
  using Lease = std::unique_ptr<ReaderSlot, Vacate>;

  static Lease take();
  /// The head of the list of all slots.
  static ReaderSlot *first();

  std::atomic<const BigReaderLock *> Reading = nullptr;
  /// The lock of the table whose entries Borrower uses without references. Changes under that lock.
  std::atomic<const BigReaderLock *> Lender = nullptr;
  Construct *Borrower = nullptr;
  std::atomic<bool> Taken = true;
  ReaderSlot *Next = nullptr;
};

/// Not recursive. Readers must not block while they hold it, because writers spin on them.
class BigReaderLock {
public:
  /// Holds the lock as a reader.
  class Reader {
  public:
    Reader(BigReaderLock &Lock, ReaderSlot &Slot) : Slot(Slot) {
      Slot.Reading.store(&Lock);
      if (Lock.Writing.load()) [[unlikely]]
        Lock.queueBehindWriter(Slot);
    }
    ~Reader() { Slot.Reading.store(nullptr, std::memory_order_release); }
    Reader(const Reader &) = delete;
    Reader &operator=(const Reader &) = delete;

  private:
    ReaderSlot &Slot;
  };

  /// These two are for writers.
  void lock();
  void unlock() {
    Writing.store(false, std::memory_order_release);
    Writers.unlock();
  }

private:
  void queueBehindWriter(ReaderSlot &Slot);

  std::mutex Writers;
  std::atomic<bool> Writing = false;
};

} // namespace ferry

#endif // FERRY_MAPPING_BIGREADERLOCK_H
