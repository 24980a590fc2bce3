/// \file
/// ONEAPI_DEVICE_SELECTOR, as in `level_zero:0.*;cuda:gpu;!cuda:1`.
#ifndef FERRY_BASE_ONEAPISELECTOR_H
#define FERRY_BASE_ONEAPISELECTOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace ferry {

/// Speaks of GPUs only. Back ends are named in lower case. By default it selects every whole GPU.
class OneApiSelector {
public:
  static llvm::Expected<OneApiSelector> parse(llvm::StringRef Text);

  /// Whether any device of the back end can be selected, which is known without opening a driver.
  bool mayUse(llvm::StringRef Backend) const;
  /// Path is a GPU's index, followed by those of a sub-device and a sub-sub-device if one is meant.
  bool selects(llvm::StringRef Backend, llvm::ArrayRef<uint32_t> Path) const;
  /// Whether a `!` term names it, or a device that it is a part of.
  bool excludes(llvm::StringRef Backend, llvm::ArrayRef<uint32_t> Path) const;

private:
  struct Term {
    std::string Backend;
    bool Excludes = false;
    llvm::SmallVector<std::optional<uint32_t>, 3> Path; ///< An empty step matches any index.

    bool isFor(llvm::StringRef Name) const { return Backend == "*" || Backend == Name; }
    bool matches(llvm::ArrayRef<uint32_t> Indices) const;
  };

  llvm::Error addTerms(llvm::StringRef Text);

  std::vector<Term> Terms;
  bool StartsFromAll = true; ///< No term selects; some may exclude.
};

} // namespace ferry

#endif // FERRY_BASE_ONEAPISELECTOR_H
