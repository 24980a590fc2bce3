#include "libomptarget/mapping/BigReaderLock.h"

#include <thread>

namespace ferry {
namespace {

constinit std::atomic<ReaderSlot *> AllSlots = nullptr;

} // namespace

ReaderSlot *ReaderSlot::first() { return AllSlots.load(); }

ReaderSlot::Lease ReaderSlot::take() {
  for (ReaderSlot *Slot = first(); Slot; Slot = Slot->Next)
    if (!Slot->Taken.load(std::memory_order_relaxed) && !Slot->Taken.exchange(true))
      return Lease(Slot);
  auto *Fresh = new ReaderSlot;
  Fresh->Next = first();
  while (!AllSlots.compare_exchange_weak(Fresh->Next, Fresh)) {
  }
  return Lease(Fresh);
}

// Each side stores its flag and then loads the other's, all sequentially consistent, so at least
// one of them sees the other.
void BigReaderLock::lock() {
  Writers.lock();
  Writing.store(true);
  for (ReaderSlot *Slot = ReaderSlot::first(); Slot; Slot = Slot->Next)
    while (Slot->Reading.load() == this)
      std::this_thread::yield();
}

void BigReaderLock::queueBehindWriter(ReaderSlot &Slot) {
  Slot.Reading.store(nullptr);
  std::lock_guard NoWriter(Writers);
  Slot.Reading.store(this);
}

} // namespace ferry
