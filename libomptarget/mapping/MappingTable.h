/// \file
/// The data that is present on one device, by host address.
#ifndef FERRY_MAPPING_MAPPINGTABLE_H
#define FERRY_MAPPING_MAPPINGTABLE_H

#include "libomptarget/mapping/AddressTree.h"
#include "libomptarget/mapping/BigReaderLock.h"
#include "libomptarget/mapping/Mapping.h"
#include "libomptarget/mapping/Recycler.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <optional>

namespace ferry {

/// Holds ranges that never overlap, and the pointers in them that are attached. It knows no
/// mapping rules. Const functions need Lock held as a reader, the others as a writer. No thread
/// waits for a device's work while it holds Lock.
class MappingTable {
public:
  using Writer = std::unique_lock<BigReaderLock>;

  mutable BigReaderLock Lock;

  size_t size() const { return Ranges.size(); }

  /// The lowest mapping that overlaps the range. With Size 0, the one that a pointer to Begin
  /// belongs to: that which holds Begin, or else a neighbour with Begin between it and its base.
  Mapping *find(uintptr_t Begin, size_t Size) const {
    return pick(Ranges.after(Begin), Begin, Size);
  }
  Mapping *find(uintptr_t Begin, size_t Size) {
    // Members and array elements come in runs, between their pointees.
    if (Recent && Recent->contains(Begin, Size))
      return Recent;
    Mapping *Found = pick(Ranges.after(Begin), Begin, Size);
    if (Found)
      Recent = Found;
    return Found;
  }

  /// The last mapping that starts at or below Address, and the first above it. Either may be null.
  std::array<const Mapping *, 2> neighboursOf(uintptr_t Address) const {
    AddressTree::Gap At = Ranges.after(Address);
    return {At.hasBelow() ? Link{At.valueBelow()}.entry() : nullptr,
            At.hasAbove() ? Link{At.valueAbove()}.entry() : nullptr};
  }
  /// Calls Visit(Mapping &) for each, in order.
  template <typename F> void forEach(F Visit) const {
    for (AddressTree::Gap At = Ranges.after(0); At.hasAbove(); At.advance())
      Visit(*Link{At.valueAbove()}.entry());
  }

  /// The range must overlap no other, unless the mapping is private.
  Mapping &insert(const Mapping &Value) {
    Mapping &Entry = Entries.create(Value);
    if (Entry.From != Mapping::Origin::Private)
      Ranges.set(Entry.Begin, Link::to(Entry).Bits);
    return Entry;
  }
  /// Returns the mapping's block if this was its last tenant, for the caller to free.
  std::optional<Block> erase(Mapping &Entry);
  Block &createBlock(const Block &Value) { return Blocks.create(Value); }

  /// Records that the device's copy of the pointer at Pointer, inside Owner, holds Value. Returns
  /// whether that is news.
  bool attach(Mapping &Owner, uintptr_t Pointer, uintptr_t Value) {
    Owner.HasAttachments = true;
    return Attachments.set(Pointer, Value);
  }
  /// Forgets an attachment, which must exist.
  void detach(uintptr_t Pointer) { Attachments.erase(Pointer); }
  bool isAttached(uintptr_t Pointer, uintptr_t Value) const {
    AddressTree::Gap At = Attachments.after(Pointer);
    return At.hasBelow() && At.keyBelow() == Pointer && At.valueBelow() == Value;
  }
  /// Calls Visit(Pointer, Value) for each attached pointer that overlaps the range, in order.
  template <typename F> void forEachAttachment(uintptr_t Begin, uintptr_t End, F Visit) {
    for (AddressTree::Gap At = Attachments.after(Begin - sizeof(void *));
         At.hasAbove() && At.keyAbove() < End; At.advance())
      Visit(At.keyAbove(), At.valueAbove());
  }

  /// Transit is counted so that constructs need not look for it when there is none.
  bool hasTransit() const { return EntriesInTransit > 0; }
  void beginTransit(Mapping &Entry) {
    EntriesInTransit += !Entry.InTransit;
    Entry.InTransit = true;
  }
  /// Follow with wakeWaiters.
  void endTransit(Mapping &Entry) {
    EntriesInTransit -= Entry.InTransit;
    Entry.InTransit = false;
  }
  /// Releases the lock until some transit has ended.
  void awaitTransit(Writer &Held);
  void wakeWaiters();

private:
  /// A value in Ranges: a mapping's address, and in the bits that addresses leave free its size, if
  /// that fits. Ruling a neighbour out then does not cost the cache miss of looking at it.
  struct Link {
    static constexpr unsigned SizeShift = 48;
    static constexpr size_t Large = UINTPTR_MAX >> SizeShift;
    uintptr_t Bits;

    static Link to(Mapping &Entry) {
      return {reinterpret_cast<uintptr_t>(&Entry) | std::min(Entry.size(), Large) << SizeShift};
    }
    Mapping *entry() const { return reinterpret_cast<Mapping *>(Bits & ~(Large << SizeShift)); }
    bool isLongerThan(size_t Bytes) const {
      size_t Size = Bits >> SizeShift;
      return (Size == Large ? entry()->size() : Size) > Bytes;
    }
  };

  static Mapping *pick(AddressTree::Gap At, uintptr_t Begin, size_t Size) {
    if (At.hasBelow())
      if (Link Below{At.valueBelow()};
          Below.isLongerThan(Begin - At.keyBelow()) || (Size == 0 && Begin <= Below.entry()->Base))
        return Below.entry();
    if (!At.hasAbove())
      return nullptr;
    Mapping *Above = Link{At.valueAbove()}.entry();
    return (Size == 0 ? Begin >= Above->Base : At.keyAbove() - Begin < Size) ? Above : nullptr;
  }

  AddressTree Ranges;      ///< Links, by the mapping's first address.
  AddressTree Attachments; ///< Device values, by the pointer's host address.
  Mapping *Recent = nullptr;
  Recycler<Mapping> Entries;
  Recycler<Block> Blocks;
  size_t EntriesInTransit = 0;
  size_t Waiters = 0;
  std::condition_variable_any TransitEnded;
};

} // namespace ferry

#endif // FERRY_MAPPING_MAPPINGTABLE_H
