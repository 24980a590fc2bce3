#include "libomptarget/runtime/ProcessExit.h"

#include <atomic>
#include <cstdlib>
#include <dlfcn.h>
#include <link.h>

namespace ferry {
namespace {

constinit std::atomic<bool> IsExiting = false;

bool isInExecutable(const void *Address) {
  Dl_info Ignored;
  link_map *Object = nullptr;
  return dladdr1(Address, &Ignored, reinterpret_cast<void **>(&Object), RTLD_DL_LINKMAP) &&
         Object->l_name[0] == '\0';
}

} // namespace

// Exit handlers run newest first.
void watchForExit() {
  std::atexit([] { IsExiting = true; });
}

bool staysUntilExit(const void *Address) { return IsExiting || isInExecutable(Address); }

} // namespace ferry
