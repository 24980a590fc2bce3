/// \file
/// The libraries that have registered device code.
#ifndef FERRY_RUNTIME_REGISTRY_H
#define FERRY_RUNTIME_REGISTRY_H

#include "libomptarget/image/Library.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace ferry {

using LibraryRef = std::shared_ptr<const Library>;

/// Any thread may call any function. Its mutex is the innermost of all.
class Registry {
public:
  LibraryRef add(const clang::Descriptor &Source);
  /// Returns null if Source is not registered.
  LibraryRef remove(const clang::Descriptor &Source);

  std::vector<LibraryRef> all() const;
  /// The library that holds a region, or null.
  LibraryRef ownerOf(const void *RegionId) const;

  /// Changes whenever the set does, to a value that no registry has had. Never 0.
  uint64_t generation() const { return Generation.load(std::memory_order_acquire); }

private:
  static uint64_t nextGeneration();

  mutable std::mutex Mutex;
  std::vector<LibraryRef> Libraries;
  std::atomic<uint64_t> Generation = nextGeneration();
};

} // namespace ferry

#endif // FERRY_RUNTIME_REGISTRY_H
