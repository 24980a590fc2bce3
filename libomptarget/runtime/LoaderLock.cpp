// glibc has no function that takes the lock, but dlsym holds it while it calls the resolver of an
// indirect function.
#include "libomptarget/runtime/LoaderLock.h"

#include "libomptarget/support/LoadedObjects.h"

#include "llvm/Support/SaveAndRestore.h"

#include <dlfcn.h>
#include <unwind.h>
#include <utility>

namespace {

constinit thread_local llvm::function_ref<void()> *Pending = nullptr;
constinit thread_local bool IsHeld = false;

void runPending() {
  if (!Pending)
    return;
  const llvm::SaveAndRestore Holding(IsHeld, true);
  (*std::exchange(Pending, nullptr))();
}

} // namespace

extern "C" {
[[gnu::used]] static void (*resolveLoaderLock())() {
  runPending();
  return runPending;
}
[[gnu::visibility("default"), gnu::ifunc("resolveLoaderLock")]] void __tgt_ferry_loader_lock();
}

void ferry::underLoaderLock(llvm::function_ref<void()> Work) {
  Pending = &Work;
  // A program that links these layers statically, as the tests do, does not export the name.
  if (!dlsym(RTLD_DEFAULT, "__tgt_ferry_loader_lock"))
    dlerror();
  runPending();
}

bool ferry::isUnderLoaderLock() { return IsHeld; }

bool ferry::isCalledByLoader() {
  // As a program starts, the loader has no caller and takes no lock.
  struct Walk {
    bool HasMetLoader = false, HasMetItsCaller = false;
  } Found;
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *State) {
        Walk &So = *static_cast<Walk *>(State);
        const LoadedObject Owner = objectAt(reinterpret_cast<void *>(_Unwind_GetIP(Frame)));
        if (Owner.Begin == _r_debug.r_ldbase)
          So.HasMetLoader = true;
        else
          So.HasMetItsCaller = So.HasMetLoader && Owner.Record;
        return So.HasMetItsCaller ? _URC_NORMAL_STOP : _URC_NO_REASON;
      },
      &Found);
  return Found.HasMetItsCaller;
}
