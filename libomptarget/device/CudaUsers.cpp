#include "libomptarget/device/CudaUsers.h"

#include "libomptarget/support/LoadedObjects.h"

#include <algorithm>
#include <span>

namespace ferry {
namespace {

/// Not memmem, which a sanitizer would stop at the gaps that it leaves between constants.
FERRY_BEFORE_SANITIZERS bool holdsName(const volatile char *Bytes, size_t Size, const char *Name) {
  size_t Matched = 0;
  for (size_t Index = 0; Index < Size && Name[Matched]; ++Index)
    Matched = Bytes[Index] == Name[Matched] ? Matched + 1 : Bytes[Index] == Name[0];
  return !Name[Matched];
}

bool mayAllocate(const dl_phdr_info &Object) {
  for (const char *Known :
       {"ld-linux", "libc.so", "libdl.so", "libomp.so", "libferry", "libcuda.so", "libnvidia-"})
    if (isNamed(Object.dlpi_name, Known))
      return false;
  const std::span Segments(Object.dlpi_phdr, Object.dlpi_phnum);
  const auto HasFlags = [](const Elf64_Phdr &Each, Elf64_Word Flags) {
    return Each.p_type == PT_LOAD && Each.p_flags == Flags;
  };
  const bool KeepsCodeApart =
      std::ranges::any_of(Segments, [&](const Elf64_Phdr &Each) { return HasFlags(Each, PF_R); });
  return std::ranges::any_of(Segments, [&](const Elf64_Phdr &Each) {
    const auto *Bytes = reinterpret_cast<const char *>(Object.dlpi_addr + Each.p_vaddr);
    return HasFlags(Each, KeepsCodeApart ? PF_R : PF_R | PF_X) &&
           (holdsName(Bytes, Each.p_filesz, "dlopen") ||
            holdsName(Bytes, Each.p_filesz, "cuMemAlloc"));
  });
}

} // namespace

bool programMayAllocateWithCuda() {
  return dl_iterate_phdr(
      [](dl_phdr_info *Each, size_t, void *) -> int { return mayAllocate(*Each); }, nullptr);
}

} // namespace ferry
