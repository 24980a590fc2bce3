#include "libomptarget/mapping/Descriptors.h"

namespace ferry {

void dropAbsentDescriptors(std::vector<MapItem> &Items,
                           llvm::function_ref<bool(uintptr_t)> IsPresent) {
  bool Drops = false;
  size_t Kept = 0;
  for (MapItem &Item : Items) {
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
