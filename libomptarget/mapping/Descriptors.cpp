#include "libomptarget/mapping/Descriptors.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/support/Error.h"

#include "llvm/ADT/STLExtras.h"

namespace ferry {
namespace {

/// As in flang's ISO_Fortran_binding.h.
struct Descriptor {
  uintptr_t Data;
  int64_t ElementBytes;
  int32_t Version;
  uint8_t Rank, Others[3];
  struct {
    int64_t Lower, Extent, StrideBytes;
  } Dimensions[15];
};

bool isWholeWithGaps(const Descriptor &Array, const MapItem &Data) {
  int64_t Bytes = Array.ElementBytes;
  bool HasGaps = false;
  for (const auto &Each : llvm::ArrayRef(Array.Dimensions, Array.Rank)) {
    HasGaps |= Each.Extent > 1 && Each.StrideBytes != Bytes;
    Bytes *= Each.Extent;
  }
  return HasGaps && Data.Size == static_cast<size_t>(Bytes);
}

} // namespace

llvm::Error checkDescriptors(llvm::ArrayRef<MapItem> Items) {
  const Descriptor *Latest = nullptr;
  for (const MapItem &Item : Items) {
    if (Item.has(MapDescriptor))
      Latest = reinterpret_cast<const Descriptor *>(Item.Base);
    if (!Latest || !Item.has(MapPointerAndObject))
      continue;
    if (Item.Size > 0 && isWholeWithGaps(*Latest, Item))
      return makeError(
          "cannot map " + describeItem(Item.Name, Item.Begin, Item.Size) +
          ": its elements are not contiguous; map the array that it is a section of, or "
          "declare the argument 'contiguous'");
    Latest = nullptr;
  }
  return llvm::Error::success();
}

void dropAbsentDescriptors(std::vector<MapItem> &Items,
                           llvm::function_ref<bool(uintptr_t)> IsPresent) {
  size_t Kept = llvm::find_if(Items, [](const MapItem &Item) { return Item.has(MapDescriptor); }) -
                Items.begin();
  bool Drops = false;
  for (MapItem &Item : llvm::drop_begin(Items, Kept)) {
    Drops |= Item.has(MapDescriptor) && !IsPresent(Item.Begin);
    if (Drops && Item.has(MapPointerAndObject)) {
      Item.Flags &= ~(MapPointerAndObject | MapMemberOf);
      Item.Pointer = 0;
      Drops = false;
    }
    if (!Drops)
      Items[Kept++] = Item;
  }
  Items.resize(Kept);
}

} // namespace ferry
