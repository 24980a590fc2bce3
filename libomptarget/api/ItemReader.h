/// \file
/// Turns Clang's map arrays into a flat list of items, with mappers expanded.
#ifndef FERRY_API_ITEMREADER_H
#define FERRY_API_ITEMREADER_H

#include "abi/ClangAbi.h"
#include "libomptarget/mapping/Mapping.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <vector>

namespace ferry {

enum class Phase : uint8_t { Entry, Exit, Update };

/// Also the handle that a mapper passes back with each of its components.
class ItemReader {
public:
  /// Flush, if there is one, may be asked to carry out the items of an update so far.
  ItemReader(std::vector<MapItem> &Into, Phase When,
             llvm::function_ref<llvm::Error()> Flush = nullptr)
      : Items(Into), When(When), Flush(Flush) {}

  /// For a region. An implicit item of which a part is present is that part, without its mapper.
  ItemReader(std::vector<MapItem> &Into, llvm::function_ref<bool(const MapItem &)> IsPartlyPresent)
      : Items(Into), When(Phase::Entry), IsPartlyPresent(IsPartlyPresent) {}

  /// Appends the items. Each one with MapParameter or MapReturn stands for one element of Maps
  /// that has the same flag, in the same order.
  llvm::Error read(uint32_t Count, const clang::MapArrays &Maps);

  size_t componentCount() const { return Components; }
  void addComponent(MapItem &&Component);

private:
  llvm::Error readSpecial(MapItem &Item, void *Mapper);
  llvm::Error flush();
  llvm::Error checkSizes() const;
  void expand(const MapItem &Item, clang::Mapper Mapper);
  bool absorb(const MapItem &Component);
  void add(const MapItem &Item);
  MapItem &append(const MapItem &Item);
  void followPointer(MapItem &Item) const;

  std::vector<MapItem> &Items;
  const Phase When;
  const llvm::function_ref<llvm::Error()> Flush = nullptr;
  const llvm::function_ref<bool(const MapItem &)> IsPartlyPresent = nullptr;
  const MapItem *Expanding = nullptr;
  size_t Components = 0;
  /// Indices in Items: the component that allocates all that is being expanded, and the latest one
  /// inside it.
  std::optional<size_t> Whole, LastPart;
};

} // namespace ferry

#endif // FERRY_API_ITEMREADER_H
