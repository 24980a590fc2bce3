/// \file
/// What one construct will do, decided under the table's lock and carried out after it.
#ifndef FERRY_MAPPING_PLAN_H
#define FERRY_MAPPING_PLAN_H

#include "libomptarget/mapping/BigReaderLock.h"
#include "libomptarget/mapping/Transfer.h"

#include <optional>

namespace ferry {

/// A construct's dealings with one mapping. However many items name the mapping, its count changes
/// once (OpenMP 5.2, 5.8.3), which is all that struct members and mappers need.
struct Use {
  static constexpr uint32_t NoPiece = UINT32_MAX;

  Mapping *Entry;
  uint32_t LastPiece = NoPiece; ///< In the transfer that is being planned.
  bool IsNew : 1 = false;
  bool IsSent : 1 = false;     ///< Some item has `to`.
  bool IsReturned : 1 = false; ///< Some item has `from`.
  bool CountsReference : 1 = false;
  bool CountsHold : 1 = false;
  bool IsMoving : 1 = false; ///< This construct put the entry in transit.
  bool IsDying : 1 = false;
  bool IsTakenOver : 1 = false; ///< It was provisional.
};

/// A block that the kernel itself fills and sends back, as abi::LaunchBlock describes.
struct Parcel {
  uintptr_t Device;
  uint32_t InBytes;
  uint32_t OutOffset;
  uint32_t OutBytes;
};

/// Only while tracing, until they have been reported: see Journal.h.
struct PlanNotes {
  std::vector<trace::Item> Items;
  std::vector<trace::Item> Entries; ///< Those that are new, or dying.
  bool AreItemsReported = false;
};

struct Plan {
  bool IsRegion = false; ///< Set on entry.
  std::vector<Use> Uses;
  Transfer Inbound;
  Transfer Outbound;
  std::optional<Parcel> Carried; ///< If set, it holds all of Inbound.
  std::vector<Block> Vacated;    ///< To be freed once the lock is released.
  PlanNotes Notes;

  void clear() {
    Uses.clear();
    Inbound.clear();
    Outbound.clear();
    Carried.reset();
    Vacated.clear();
  }

  /// Needs the table's lock as a writer. The result lasts until the next call.
  Use &useOf(Mapping &Entry) {
    if (Entry.UseIndex < Uses.size() && Uses[Entry.UseIndex].Entry == &Entry)
      return Uses[Entry.UseIndex];
    return addUse(Entry);
  }

private:
  [[gnu::noinline]] Use &addUse(Mapping &Entry) {
    Entry.UseIndex = Uses.size();
    return Uses.emplace_back(&Entry);
  }
};

/// One construct in progress. Reusing the object keeps the heap out of the steady state.
struct Construct {
  Site At;
  bool IsScope = false; ///< For a data construct: it begins or ends a `target data`.
  std::vector<MapItem> Items;
  Plan Steps;
  ReaderSlot::Lease Slot = ReaderSlot::take();
};

} // namespace ferry

#endif // FERRY_MAPPING_PLAN_H
