#include "libomptarget/support/LoadedObjects.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <span>
#include <string_view>
#include <sys/auxv.h>

namespace ferry {
namespace {

// An executable's segments may lie apart, and then Begin is only the start of one of them.
std::span<const Elf64_Phdr> segmentsOf(const LoadedObject &Object) {
  if (Object.IsExecutable)
    return {reinterpret_cast<const Elf64_Phdr *>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)};
  const auto &Header = *reinterpret_cast<const Elf64_Ehdr *>(Object.Begin);
  if (std::memcmp(Header.e_ident, ELFMAG, SELFMAG) != 0)
    return {};
  return {reinterpret_cast<const Elf64_Phdr *>(Object.Begin + Header.e_phoff), Header.e_phnum};
}

} // namespace

#if __GLIBC_PREREQ(2, 35)
LoadedObject objectAt(const void *Address) {
  dl_find_object Found;
  if (!Address || _dl_find_object(const_cast<void *>(Address), &Found) != 0)
    return {nullptr, 0, 0, false};
  return {Found.dlfo_link_map, reinterpret_cast<uintptr_t>(Found.dlfo_map_start),
          reinterpret_cast<uintptr_t>(Found.dlfo_map_end), Found.dlfo_link_map->l_name[0] == '\0'};
}
#else
// As on most clusters. This takes only the lock of the loader's list, whose holder never waits.
LoadedObject objectAt(const void *Address) {
  LoadedObject Found{nullptr, reinterpret_cast<uintptr_t>(Address), 0, false};
  auto Visit = [](dl_phdr_info *Each, size_t, void *Data) {
    auto &Result = *static_cast<LoadedObject *>(Data);
    uintptr_t Begin = UINTPTR_MAX, End = 0;
    bool Holds = false;
    for (const Elf64_Phdr &Segment : std::span(Each->dlpi_phdr, Each->dlpi_phnum))
      if (const uintptr_t Start = Each->dlpi_addr + Segment.p_vaddr; Segment.p_type == PT_LOAD) {
        Begin = std::min(Begin, Start);
        End = std::max(End, Start + Segment.p_memsz);
        Holds |= Result.Begin - Start < Segment.p_memsz;
      }
    for (const link_map *Record = _r_debug.r_map; Holds && Record; Record = Record->l_next)
      if (Record->l_name == Each->dlpi_name)
        Result = {Record, Begin, End, Record->l_name[0] == '\0'};
    return static_cast<int>(Holds);
  };
  dl_iterate_phdr(Visit, &Found);
  return Found.Record ? Found : LoadedObject{};
}
#endif

const link_map *libraryAt(const void *Address) {
  const LoadedObject Found = objectAt(Address);
  return Found.IsExecutable ? nullptr : Found.Record;
}

SegmentKind segmentAt(uintptr_t Address) {
  const LoadedObject Object = objectAt(reinterpret_cast<const void *>(Address));
  if (!Object.Record)
    return SegmentKind::None;
  for (const Elf64_Phdr &Segment : segmentsOf(Object)) {
    if (Address - (Object.Record->l_addr + Segment.p_vaddr) >= Segment.p_memsz)
      continue;
    if (Segment.p_type == PT_GNU_RELRO)
      return SegmentKind::Constants;
    if (Segment.p_type == PT_LOAD && !(Segment.p_flags & PF_W))
      return Segment.p_flags & PF_X ? SegmentKind::Code : SegmentKind::Constants;
  }
  return SegmentKind::Variables;
}

bool isNamed(std::string_view Path, const char *Prefix) {
  return Path.substr(Path.rfind('/') + 1).starts_with(Prefix);
}

} // namespace ferry
