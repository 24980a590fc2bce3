/// \file
/// Storage for many small records of one type, without a heap allocation for each.
#ifndef FERRY_MAPPING_RECYCLER_H
#define FERRY_MAPPING_RECYCLER_H

#include "llvm/Support/Allocator.h"
#include "llvm/Support/RecyclingAllocator.h"

#include <type_traits>

namespace ferry {

/// Not thread-safe. Records that are still live go with it.
template <typename T> class Recycler {
  static_assert(std::is_trivially_destructible_v<T>);

public:
  T &create(const T &Value) { return *new (Storage.Allocate()) T(Value); }
  void destroy(T &Record) { Storage.Deallocate(&Record); }

private:
  llvm::RecyclingAllocator<llvm::BumpPtrAllocator, T> Storage;
};

} // namespace ferry

#endif // FERRY_MAPPING_RECYCLER_H
