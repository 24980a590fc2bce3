/// \file
/// The steps that entry, exit and update share. All need the table's lock as a writer.
#ifndef FERRY_MAPPING_PLANNINGSTEPS_H
#define FERRY_MAPPING_PLANNINGSTEPS_H

#include "libomptarget/mapping/Explanations.h"
#include "libomptarget/mapping/Journal.h"
#include "libomptarget/support/LoadedObjects.h"
#include "libomptarget/trace/Stream.h"

#include <algorithm>

namespace ferry {

/// Waits until nothing that the items name is in transit. A construct does so before it changes
/// anything, so that no two can wait for each other.
void awaitItems(MappingTable &Table, MappingTable::Writer &Held, std::span<const MapItem> Items);

/// Turns every outstanding loan into one hold for each of its items.
void recallLoans(MappingTable &Table);

/// Whether Found, which overlaps the item, can stand for it. Of an implicit item, OpenMP maps only
/// the part that is present already.
inline bool satisfies(const Mapping &Found, const MapItem &Item) {
  return Item.Size == 0 || Found.contains(Item.Begin, Item.Size) || Item.has(MapImplicit);
}

/// Adds the part of a host range that lies in the used mapping, extending its last piece if it can.
inline void addPiece(Transfer &Into, Use &Used, uintptr_t Begin, size_t Size, bool HasFreeMargins) {
  const Mapping &Entry = *Used.Entry;
  uintptr_t End = std::min(Begin + Size, Entry.End);
  Begin = std::max(Begin, Entry.Begin);
  if (Begin >= End)
    return;
  if (Used.LastPiece != Use::NoPiece) {
    Piece &Last = Into.Pieces[Used.LastPiece];
    if (Begin >= Last.Host && Begin <= Last.Host + Last.Size) {
      Last.Size = std::max(Last.Size, End - Last.Host);
      return;
    }
  }
  Used.LastPiece = Into.Pieces.size();
  const void *Storage = Entry.Storage ? static_cast<const void *>(Entry.Storage) : &Entry;
  Into.Pieces.emplace_back(Entry.toDevice(Begin), Begin, End - Begin, &Entry, Storage,
                           HasFreeMargins);
}

/// As addPiece, for the range that an item asks to be moved.
inline void addItem(Transfer &Into, Use &Used, const MapItem &Item, bool HasFreeMargins) {
  if (trace::isOn())
    noteMove(Into, Used, Item);
  addPiece(Into, Used, Item.Begin, Item.Size, HasFreeMargins);
}

/// As addItem, towards the host. Clang gives `from` to constants too, as to a table that a region
/// merely reads. They cannot have changed, and a write to them would fault.
inline void addReturn(Transfer &Outbound, Use &Used, const MapItem &Item) {
  constexpr uintptr_t PageBytes = 4096;
  const bool SharesPage =
      !Outbound.empty() && (Outbound.Pieces.back().Host ^ Item.Begin) < PageBytes;
  const SegmentKind Kind = SharesPage ? SegmentKind::Variables : segmentAt(Item.Begin);
  if (Kind != SegmentKind::Constants && Kind != SegmentKind::Code)
    addItem(Outbound, Used, Item, true);
}

/// Adds patches so that the attached pointers in the pieces keep their value on the receiving side.
void keepDevicePointers(MappingTable &Table, Transfer &Inbound);
void keepHostPointers(MappingTable &Table, Transfer &Outbound);

} // namespace ferry

#endif // FERRY_MAPPING_PLANNINGSTEPS_H
