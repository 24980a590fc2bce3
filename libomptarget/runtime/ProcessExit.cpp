#include "libomptarget/runtime/ProcessExit.h"

#include "libomptarget/support/LoadedObjects.h"

#include "llvm/Support/SaveAndRestore.h"

#include <atomic>
#include <cxxabi.h>

namespace ferry {
namespace {

constinit std::atomic<bool> IsExiting = false;
constinit thread_local bool IsWithdrawing = false;

void noticeExit(void *) {
  if (!IsWithdrawing)
    IsExiting = true;
}

} // namespace

// Exit handlers run newest first.
void watchForExit(const void *Key) {
  __cxxabiv1::__cxa_atexit(noticeExit, nullptr, const_cast<void *>(Key));
}

// The only way to remove a handler is to have it run.
void stopWatchingForExit(const void *Key) {
  const llvm::SaveAndRestore Withdrawing(IsWithdrawing, true);
  __cxxabiv1::__cxa_finalize(const_cast<void *>(Key));
}

bool isExiting() { return IsExiting; }

bool staysUntilExit(const void *Address) { return IsExiting || objectAt(Address).IsExecutable; }

} // namespace ferry
