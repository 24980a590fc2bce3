#include "libomptarget/mapping/Descriptors.h"

#include "llvm/ADT/STLExtras.h"

namespace ferry {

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
