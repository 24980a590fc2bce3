/// \file
/// The device code of one executable or shared object, in a form that names no Clang version.
#ifndef FERRY_IMAGE_LIBRARY_H
#define FERRY_IMAGE_LIBRARY_H

#include "abi/ClangAbi.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <vector>

namespace ferry {

/// A `declare target` variable. For a `link` variable, and for any under unified shared memory, it
/// is the pointer that stands for it.
struct Variable {
  const void *Address;
  size_t Size;
  const char *Name;

  bool isStandIn() const { return llvm::StringRef(Name).ends_with("_decl_tgt_ref_ptr"); }
};

/// Points into the program's own memory, so it is valid while that object stays loaded.
struct Library {
  explicit Library(const clang::Descriptor &Source);

  bool needsUnifiedMemory() const { return Requirements & clang::UnifiedSharedMemory; }
  bool hasGpuCode() const;

  const clang::Descriptor *Source;
  std::vector<llvm::StringRef> Images;                ///< Each form, for each architecture.
  llvm::DenseMap<const void *, const char *> Kernels; ///< Names, by region id.
  std::vector<Variable> Variables;
  /// The `indirect` functions by host address, each with the device global that holds its own.
  std::map<const void *, const char *> IndirectFunctions;
  uint64_t Requirements = 0; ///< Of clang::Requirements.
};

} // namespace ferry

#endif // FERRY_IMAGE_LIBRARY_H
