#include "libomptarget/runtime/Registry.h"

#include <algorithm>

namespace ferry {

uint64_t Registry::nextGeneration() {
  static constinit std::atomic<uint64_t> Last = 0;
  return ++Last;
}

LibraryRef Registry::add(const clang::Descriptor &Source) {
  auto Added = std::make_shared<const Library>(Source);
  std::lock_guard Held(Mutex);
  Libraries.push_back(Added);
  Generation = nextGeneration();
  return Added;
}

LibraryRef Registry::remove(const clang::Descriptor &Source) {
  std::lock_guard Held(Mutex);
  auto Found = std::ranges::find(Libraries, &Source, &Library::Source);
  if (Found == Libraries.end())
    return nullptr;
  LibraryRef Removed = *Found;
  Libraries.erase(Found);
  Generation = nextGeneration();
  return Removed;
}

std::vector<LibraryRef> Registry::all() const {
  std::lock_guard Held(Mutex);
  return Libraries;
}

LibraryRef Registry::ownerOf(const void *RegionId) const {
  std::lock_guard Held(Mutex);
  auto Found = std::ranges::find_if(
      Libraries, [&](const LibraryRef &Each) { return Each->Kernels.contains(RegionId); });
  return Found == Libraries.end() ? nullptr : *Found;
}

} // namespace ferry
