#include "libomptarget/runtime/Workspace.h"

#include <pthread.h>

namespace ferry {
namespace {

/// Beyond this many items, a construct's buffers are not worth keeping.
constexpr size_t MaxKeptItems = 1 << 18;

constinit thread_local Workspace *FirstIdle = nullptr;

} // namespace

void Workspace::freeIdle(void *) {
  while (FirstIdle)
    delete std::exchange(FirstIdle, FirstIdle->NextIdle);
}

Workspace::Lease Workspace::take() {
  if (FirstIdle) [[likely]]
    return Lease(std::exchange(FirstIdle, FirstIdle->NextIdle));
  // Unlike a thread_local's destructor, a key's never runs before the program's own destructors.
  static const pthread_key_t Cleanup = [] {
    pthread_key_t Key;
    pthread_key_create(&Key, freeIdle);
    return Key;
  }();
  Lease Fresh(new Workspace);
  pthread_setspecific(Cleanup, Fresh.get());
  return Fresh;
}

void Workspace::Returner::operator()(Workspace *Space) const {
  if (Space->Work.Items.size() > MaxKeptItems) [[unlikely]] {
    delete Space;
    return;
  }
  Space->Work.Items.clear();
  Space->NextIdle = std::exchange(FirstIdle, Space);
}

} // namespace ferry
