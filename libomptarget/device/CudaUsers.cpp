#include "libomptarget/device/CudaUsers.h"

#include "libomptarget/support/LoadedObjects.h"

#include <algorithm>
#include <atomic>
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

/// A static CUDA runtime exports nothing, but has the names of its functions among its constants.
bool namesAllocator(const dl_phdr_info &Object) {
  const char *Path = Object.dlpi_name;
  if (isNamed(Path, "libcuda.so") || isNamed(Path, "libnvidia-") || isNamed(Path, "libferry"))
    return false;
  const std::span Segments(Object.dlpi_phdr, Object.dlpi_phnum);
  const auto HasFlags = [](const Elf64_Phdr &Each, Elf64_Word Flags) {
    return Each.p_type == PT_LOAD && Each.p_flags == Flags;
  };
  const bool KeepsCodeApart =
      std::ranges::any_of(Segments, [&](const Elf64_Phdr &Each) { return HasFlags(Each, PF_R); });
  return std::ranges::any_of(Segments, [&](const Elf64_Phdr &Each) {
    return HasFlags(Each, KeepsCodeApart ? PF_R : PF_R | PF_X) &&
           holdsName(reinterpret_cast<const char *>(Object.dlpi_addr + Each.p_vaddr), Each.p_filesz,
                     *Path ? "cudaMalloc" : "cuMemAlloc");
  });
}

} // namespace

bool programAllocatesWithCuda() {
  static std::atomic<bool> Found = false;
  static std::atomic<uint64_t> LoadsSearched = 0;
  if (Found)
    return true;
  uint64_t Loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Each, size_t, void *Count) {
        *static_cast<uint64_t *>(Count) = Each->dlpi_adds;
        if (Each->dlpi_adds != LoadsSearched && namesAllocator(*Each))
          Found = true;
        return static_cast<int>(Found || Each->dlpi_adds == LoadsSearched);
      },
      &Loads);
  LoadsSearched = Loads;
  return Found;
}

} // namespace ferry
