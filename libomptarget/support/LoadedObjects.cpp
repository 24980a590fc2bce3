#include "libomptarget/support/LoadedObjects.h"

#include <dlfcn.h>
#include <string_view>

namespace ferry {

LoadedObject objectAt(const void *Address) {
  dl_find_object Found;
  if (!Address || _dl_find_object(const_cast<void *>(Address), &Found) != 0)
    return {nullptr, 0, 0, false};
  return {Found.dlfo_link_map, reinterpret_cast<uintptr_t>(Found.dlfo_map_start),
          reinterpret_cast<uintptr_t>(Found.dlfo_map_end), Found.dlfo_link_map->l_name[0] == '\0'};
}

const link_map *libraryAt(const void *Address) {
  const LoadedObject Found = objectAt(Address);
  return Found.IsExecutable ? nullptr : Found.Record;
}

bool isNamed(const link_map &Object, const char *Prefix) {
  const std::string_view Path = Object.l_name;
  return Path.substr(Path.rfind('/') + 1).starts_with(Prefix);
}

} // namespace ferry
