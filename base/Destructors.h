/// \file
/// Keeps libraries from shutting down at the end of a process, under threads that still use them.
#ifndef FERRY_BASE_DESTRUCTORS_H
#define FERRY_BASE_DESTRUCTORS_H

#include <cstdint>
#include <link.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace ferry {

/// The loader reads the length of their list from the dynamic section when the object's turn comes.
inline void cancelDestructors(const link_map &Object) {
  for (ElfW(Dyn) *Entry = Object.l_ld; Entry->d_tag != DT_NULL; ++Entry) {
    const size_t InPage = reinterpret_cast<uintptr_t>(Entry) % getpagesize();
    if (Entry->d_tag == DT_FINI_ARRAYSZ &&
        mprotect(reinterpret_cast<char *>(Entry) - InPage, InPage + sizeof *Entry,
                 PROT_READ | PROT_WRITE) == 0)
      Entry->d_un.d_val = 0;
  }
}

inline void leaveLibompRunning(const link_map &Libomp) {
  cancelDestructors(Libomp);
  // The one thing that it would have cleaned up which outlasts the process.
  shm_unlink(("/__KMP_REGISTERED_LIB_" + std::to_string(getpid()) + "_" + std::to_string(getuid()))
                 .c_str());
}

} // namespace ferry

#endif // FERRY_BASE_DESTRUCTORS_H
