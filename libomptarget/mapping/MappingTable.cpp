#include "libomptarget/mapping/MappingTable.h"

namespace ferry {

std::optional<Block> MappingTable::erase(Mapping &Entry) {
  endTransit(Entry);
  if (Entry.From != Mapping::Origin::Private)
    Ranges.erase(Entry.Begin);
  if (Entry.HasAttachments)
    Attachments.eraseRange(Entry.Begin, Entry.End);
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
