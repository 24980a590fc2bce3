/// \file
/// Decides when libomp and the GPU drivers shut down: after the program's destructors, and not at
/// all while other threads still use them.
///
/// Exit handlers run newest first, and a driver adds the one that shuts it down when it starts,
/// which is on first use. It would then be gone before any object that was constructed earlier is
/// destroyed. So Ferry stands in front of the C library, and holds the driver's handlers back.
#include "base/Destructors.h"
#include "libomptarget/process/Export.h"
#include "libomptarget/process/Libomp.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/process/Workers.h"
#include "libomptarget/support/Activity.h"
#include "libomptarget/support/LoadedObjects.h"

#include <atomic>
#include <dlfcn.h>
#include <new>

using namespace ferry;

namespace {

using Handler = void (*)(void *);

struct HeldHandler {
  Handler Function;
  void *Argument;
  const link_map *Driver;
  HeldHandler *Older;
};
constinit std::atomic<HeldHandler *> Newest = nullptr;

/// Runs after the destructors of all that link against Ferry and after Ferry's others, but before
/// libomp's.
[[gnu::destructor(101)]] void shutDown() {
  // A thread is at work before it asks for a device, so each is either shut out or seen.
  runtime().shutOutOtherThreads();
  const bool OthersWork = Activity::ofOtherThreads() || workers::haveTasksOrCreators();
  if (OthersWork) {
    if (const link_map *Libomp = openmpLibrary())
      leaveLibompRunning(*Libomp);
    runtime().admitOtherThreads();
  }
  for (HeldHandler *Each = Newest; Each; Each = Each->Older) {
    if (OthersWork)
      cancelDestructors(*Each->Driver);
    else
      Each->Function(Each->Argument);
  }
}

FERRY_BEFORE_SANITIZERS int addToLibc(Handler Function, void *Argument, void *Object) {
  // Not a guarded static: a second thread might wait on the guard while it holds the loader's lock.
  static constinit void *Known = nullptr;
  void *Next = __atomic_load_n(&Known, __ATOMIC_RELAXED);
  if (!Next)
    Next = dlsym(RTLD_NEXT, "__cxa_atexit");
  if (!Next) // The C library comes first, so only Ferry's own calls arrive here.
    Next = dlsym(RTLD_DEFAULT, "__cxa_atexit");
  __atomic_store_n(&Known, Next, __ATOMIC_RELAXED);
  return reinterpret_cast<decltype(&addToLibc)>(Next)(Function, Argument, Object);
}

int holdBack(Handler Function, void *Argument, const link_map *Driver) {
  // The handler's code must still be there at exit, even if the program closes the driver.
  dlopen(Driver->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  auto *Held = new (std::nothrow) HeldHandler{Function, Argument, Driver, Newest};
  if (!Held)
    return -1;
  while (!Newest.compare_exchange_weak(Held->Older, Held)) {
  }
  return 0;
}

} // namespace

FERRY_EXPORT FERRY_BEFORE_SANITIZERS int __cxa_atexit(Handler Function, void *Argument,
                                                      void *Object) noexcept {
  const link_map *Owner = libraryAt(Object);
  if (Owner && (isNamed(Owner->l_name, "libcuda.so") || isNamed(Owner->l_name, "libze_")))
    return holdBack(Function, Argument, Owner);
  return addToLibc(Function, Argument, Object);
}
