/// \file
/// Keeps the GPU drivers alive for the program's destructors.
///
/// Exit handlers run newest first, and a driver adds the one that shuts it down when it starts,
/// which is on first use. It would then be gone before any object that was constructed earlier is
/// destroyed. So Ferry stands in front of the C library, and holds the driver's handlers back.
#include "libomptarget/api/Exports.h"

#include "llvm/Support/Path.h"

#include <atomic>
#include <dlfcn.h>
#include <link.h>
#include <new>

namespace {

using Handler = void (*)(void *);

struct HeldHandler {
  Handler Function;
  void *Argument;
  HeldHandler *Older;
};
constinit std::atomic<HeldHandler *> Newest = nullptr;

/// The path of the library that holds Object, if that is a part of a driver. Does not take the
/// loader's lock, whose holder may be waiting for this thread.
const char *driverAt(void *Object) {
  dl_find_object Found;
  if (!Object || _dl_find_object(Object, &Found) != 0)
    return nullptr;
  const char *Path = Found.dlfo_link_map->l_name;
  const llvm::StringRef Name = llvm::sys::path::filename(Path);
  return Name.starts_with("libcuda.so") || Name.starts_with("libze_") ? Path : nullptr;
}

/// Runs after the destructors of all that link against Ferry.
[[gnu::destructor]] void runHeldHandlers() {
  for (HeldHandler *Each = Newest; Each; Each = Each->Older)
    Each->Function(Each->Argument);
}

} // namespace

FERRY_EXPORT int __cxa_atexit(Handler Function, void *Argument, void *Object) noexcept {
  // Not a guarded static: a second thread might wait on the guard while it holds the loader's lock.
  static constinit std::atomic<void *> Next = nullptr;
  if (!Next)
    Next = dlsym(RTLD_NEXT, "__cxa_atexit");
  if (!Next) // The C library comes first, so only Ferry's own calls arrive here.
    Next = dlsym(RTLD_DEFAULT, "__cxa_atexit");
  const char *Driver = driverAt(Object);
  if (!Driver)
    return reinterpret_cast<decltype(&__cxa_atexit)>(Next.load())(Function, Argument, Object);
  // The handler's code must still be there at exit, even if the program closes the driver.
  dlopen(Driver, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  auto *Held = new (std::nothrow) HeldHandler{Function, Argument, Newest};
  if (!Held)
    return -1;
  while (!Newest.compare_exchange_weak(Held->Older, Held)) {
  }
  return 0;
}
