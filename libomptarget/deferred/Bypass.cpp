#include "libomptarget/deferred/Bypass.h"

#include "libomptarget/process/Libomp.h"
#include "libomptarget/support/LoadedObjects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

#include <atomic>
#include <dlfcn.h>
#include <string>
#include <vector>

namespace ferry {
namespace {

/// GCC's calls go to libomp, which passes them on to Ferry only if it was linked to look them up.
constexpr const char *Names[] = {"__kmpc_omp_task", "__kmpc_omp_task_with_deps", "__kmpc_taskgroup",
                                 "GOMP_task", "GOMP_taskgroup_start"};

bool isOurs(const void *Address) {
  return objectAt(Address).Record == objectAt(reinterpret_cast<void *>(&seesAllTasks)).Record;
}

/// The names of its dynamic symbols, each between zeros.
llvm::StringRef symbolNames(const link_map &Object) {
  uintptr_t Start = 0, Size = 0;
  for (const ElfW(Dyn) *Entry = Object.l_ld; Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == DT_STRTAB)
      Start = Entry->d_un.d_ptr;
    else if (Entry->d_tag == DT_STRSZ)
      Size = Entry->d_un.d_val;
  // The loader leaves a read-only dynamic section as it is in the file.
  return {reinterpret_cast<const char *>(Start < Object.l_addr ? Object.l_addr + Start : Start),
          Size};
}

bool bypassesFerry(const std::string &Path) {
  void *Handle = dlopen(Path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!Handle)
    return false;
  link_map *Object = nullptr;
  dlinfo(Handle, RTLD_DI_LINKMAP, &Object);
  const bool Bypasses =
      Object != openmpLibrary() && !isOurs(Object->l_ld) &&
      llvm::any_of(Names, [&](const char *Name) {
        if (!symbolNames(*Object).contains(std::string(Name) + '\0'))
          return false;
        const void *Global = dlsym(dlopen(nullptr, RTLD_LAZY), Name);
        return libraryAt(Global ? Global : dlsym(Handle, Name)) == openmpLibrary();
      });
  dlclose(Handle);
  return Bypasses;
}

template <typename Visitor> void forEachObject(Visitor Visit) {
  dl_iterate_phdr([](dl_phdr_info *Object, size_t,
                     void *Data) -> int { return !(*static_cast<Visitor *>(Data))(*Object); },
                  &Visit);
}

} // namespace

bool seesAllTasks() {
  static constinit std::atomic<bool> IsBypassed = false;
  static constinit std::atomic<uint64_t> ObjectsChecked = 0;
  if (IsBypassed)
    return false;

  uint64_t Objects = 0;
  std::vector<std::string> Paths;
  forEachObject([&](const dl_phdr_info &Each) {
    Objects = Each.dlpi_adds;
    if (Objects != ObjectsChecked)
      Paths.emplace_back(Each.dlpi_name);
    return !Paths.empty();
  });
  if (Paths.empty())
    return !IsBypassed;
  if (llvm::any_of(Paths, bypassesFerry))
    IsBypassed = true;
  ObjectsChecked = Objects;
  return !IsBypassed;
}

} // namespace ferry
