#include "libomptarget/mapping/MappingTable.h"

namespace ferry {

std::optional<Block> MappingTable::erase(Mapping &Entry) {
  endTransit(Entry);
  if (Entry.From != Mapping::Origin::Private)
    Ranges.erase(Entry.Begin);
  if (Entry.HasAttachments)
    detachAll(Entry);
  if (Recent == &Entry)
    Recent = nullptr;

  std::optional<Block> Vacant;
  if (Entry.Storage && --Entry.Storage->Tenants == 0) {
    Vacant = *Entry.Storage;
    Blocks.destroy(*Entry.Storage);
  }
  Entries.destroy(Entry);
  return Vacant;
}

// From the top down, so that no key has to move within its node.
void MappingTable::detachAll(const Mapping &Owner) {
  for (uintptr_t Top = Owner.End - 1;;) {
    AddressTree::Gap At = Attachments.after(Top);
    if (!At.hasBelow() || At.keyBelow() < Owner.Begin)
      return;
    Top = At.keyBelow();
    Attachments.erase(Top);
  }
}

void MappingTable::awaitTransit(Writer &Held) {
  ++Waiters;
  TransitEnded.wait(Held);
  --Waiters;
}

void MappingTable::wakeWaiters() {
  if (Waiters > 0)
    TransitEnded.notify_all();
}

} // namespace ferry
