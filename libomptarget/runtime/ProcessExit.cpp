#include "libomptarget/runtime/ProcessExit.h"

#include "llvm/Support/SaveAndRestore.h"

#include <atomic>
#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>

namespace ferry {
namespace {

constinit std::atomic<bool> IsExiting = false;
constinit thread_local bool IsWithdrawing = false;

void noticeExit(void *) {
  if (!IsWithdrawing)
    IsExiting = true;
}

bool isInExecutable(const void *Address) {
  Dl_info Ignored;
  link_map *Object = nullptr;
  return dladdr1(Address, &Ignored, reinterpret_cast<void **>(&Object), RTLD_DL_LINKMAP) &&
         Object->l_name[0] == '\0';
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

bool staysUntilExit(const void *Address) { return IsExiting || isInExecutable(Address); }

} // namespace ferry
