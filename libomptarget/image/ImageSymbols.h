/// \file
/// The variables of a GPU image, read from its ELF form without the driver.
#ifndef FERRY_IMAGE_IMAGESYMBOLS_H
#define FERRY_IMAGE_IMAGESYMBOLS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace ferry {

/// Points into the image, which must outlive it.
class ImageSymbols {
public:
  static llvm::Expected<ImageSymbols> read(llvm::StringRef Image);

  bool defines(llvm::StringRef Name) const { return Values.contains(Name); }
  /// Empty for a variable that is missing, or whose value the image does not store.
  llvm::StringRef initialValue(llvm::StringRef Name) const { return Values.lookup(Name); }
  /// The names `<Prefix>..._<priority>`, lowest priority first, then in the image's order.
  std::vector<llvm::StringRef> byPriority(llvm::StringRef Prefix) const;

private:
  llvm::DenseMap<llvm::StringRef, llvm::StringRef> Values;
  std::vector<llvm::StringRef> Names;
};

} // namespace ferry

#endif // FERRY_IMAGE_IMAGESYMBOLS_H
