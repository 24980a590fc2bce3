#include "libomptarget/support/Activity.h"

#include "libomptarget/support/PerThread.h"

namespace ferry {

static constinit std::atomic<Activity *> Newest = nullptr;

struct Activity::Tenancy {
  Activity *Record = Newest;

  Tenancy() {
    while (Record && Record->IsTaken.exchange(true))
      Record = Record->Older;
    if (Record)
      return;
    Record = new Activity;
    Record->Older = Newest;
    while (!Newest.compare_exchange_weak(Record->Older, Record)) {
    }
  }
  ~Tenancy() { Record->IsTaken = false; }
};

Activity &Activity::mine() { return *PerThread<Tenancy>::get().Record; }

bool Activity::ofOtherThreads() {
  const Tenancy *Mine = PerThread<Tenancy>::find();
  for (const Activity *Each = Newest; Each; Each = Each->Older)
    if (Each->Depth > 0 && (!Mine || Each != Mine->Record))
      return true;
  return false;
}

} // namespace ferry
