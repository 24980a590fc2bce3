#include "libomptarget/api/LoadedObjects.h"

#include "libomptarget/device/HostRange.h"

#include <dlfcn.h>
#include <string_view>
#include <sys/mman.h>

namespace ferry {

const link_map *libraryAt(void *Address) {
  dl_find_object Found;
  if (!Address || _dl_find_object(Address, &Found) != 0)
    return nullptr;
  const bool IsExecutable = Found.dlfo_link_map->l_name[0] == '\0';
  return IsExecutable ? nullptr : Found.dlfo_link_map;
}

bool isNamed(const link_map &Object, const char *Prefix) {
  const std::string_view Path = Object.l_name;
  return Path.substr(Path.rfind('/') + 1).starts_with(Prefix);
}

// The loader reads the length of the list from the dynamic section when the object's turn comes.
void cancelDestructors(const link_map &Object) {
  for (ElfW(Dyn) *Entry = Object.l_ld; Entry->d_tag != DT_NULL; ++Entry) {
    const HostRange Pages = HostRange::of(Entry, sizeof *Entry).outerPages();
    if (Entry->d_tag == DT_FINI_ARRAYSZ &&
        mprotect(Pages.address(), Pages.size(), PROT_READ | PROT_WRITE) == 0)
      Entry->d_un.d_val = 0;
  }
}

} // namespace ferry
