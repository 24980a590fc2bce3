/// \file
/// The variables of a GPU image, read from a cubin, PTX or SPIR-V without the driver.
#ifndef FERRY_IMAGE_IMAGESYMBOLS_H
#define FERRY_IMAGE_IMAGESYMBOLS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <forward_list>
#include <vector>

namespace ferry {

class ElfView;
class PtxView;

/// Points into the image, which must outlive it.
class ImageSymbols {
public:
  ImageSymbols() = default;
  ImageSymbols(ImageSymbols &&) noexcept = default;
  ImageSymbols &operator=(ImageSymbols &&) noexcept = default;

  static llvm::Expected<ImageSymbols> read(llvm::StringRef Image);

  bool defines(llvm::StringRef Name) const { return Values.contains(Name); }
  /// Empty for a variable that is missing, or whose value the image does not store. From PTX,
  /// only for small variables, and only their integers.
  llvm::StringRef initialValue(llvm::StringRef Name) const { return Values.lookup(Name); }
  /// The names `<Prefix>..._<priority>`, lowest priority first, then in the image's order.
  std::vector<llvm::StringRef> byPriority(llvm::StringRef Prefix) const;

private:
  static ImageSymbols readPtx(const PtxView &Ptx);
  static llvm::Expected<ImageSymbols> readSpirv(const ElfView &File);
  static llvm::Expected<ImageSymbols> readElf(const ElfView &File);
  void add(llvm::StringRef Name, llvm::StringRef Value);

  llvm::DenseMap<llvm::StringRef, llvm::StringRef> Values;
  std::vector<llvm::StringRef> Names;
  std::forward_list<std::string> Decoded; ///< Holds the values that came from text.
};

} // namespace ferry

#endif // FERRY_IMAGE_IMAGESYMBOLS_H
