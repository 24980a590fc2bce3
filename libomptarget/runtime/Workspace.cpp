#include "libomptarget/runtime/Workspace.h"

#include "libomptarget/support/PerThread.h"

namespace ferry {

/// Beyond this many items, a construct's buffers are not worth keeping.
constexpr size_t MaxKeptItems = 1 << 18;

/// A thread's idle workspaces.
struct Workspace::Shelf {
  Workspace *First = nullptr;

  ~Shelf() {
    while (First)
      delete std::exchange(First, First->NextIdle);
  }
};

Workspace::Lease Workspace::take() {
  Shelf &Idle = PerThread<Shelf>::get();
  Lease Space(Idle.First ? std::exchange(Idle.First, Idle.First->NextIdle) : new Workspace);
  Space->Home = &Idle;
  return Space;
}

void Workspace::Returner::operator()(Workspace *Space) const {
  if (Space->Work.Items.size() > MaxKeptItems) [[unlikely]] {
    delete Space;
    return;
  }
  Space->Work.Items.clear();
  Space->NextIdle = std::exchange(Space->Home->First, Space);
}

} // namespace ferry
