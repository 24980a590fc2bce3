#include "abi/KernelAbi.h"
#include "libomptarget/device/Device.h"
#include "libomptarget/mapping/Placement.h"
#include "libomptarget/mapping/PlanningSteps.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MathExtras.h"

namespace ferry {
namespace {

/// OpenACC's clauses, which hold their data, ask nothing of an empty section or a null pointer.
bool mustBePresent(const MapItem &Item) {
  const bool IsEmpty = Item.Size == 0 && (!Item.has(MapImplicit) || !Item.Begin);
  return Item.has(MapPresent) && !(Item.has(MapHold) && IsEmpty);
}

/// The steps of planEntry, in order.
class EntryPlanner {
public:
  EntryPlanner(MappingTable &Table, Construct &Work, EntryKind Kind)
      : Table(Table), Work(Work), Items(Work.Items), Steps(Work.Steps), Kind(Kind) {}

  /// Variables that overlap, as Fortran's arguments and C++'s references may, get one mapping.
  void joinImplicitItems() {
    llvm::SmallVector<MapItem *, 16> Implicit;
    for (MapItem &Item : Items)
      if (Item.has(MapImplicit) && Item.has(MapParameter) && Item.Size > 0 &&
          !Item.has(MapLiteral | MapPrivate | MapPresent) && !Table.find(Item.Begin, Item.Size))
        Implicit.push_back(&Item);
    std::ranges::sort(Implicit, {}, &MapItem::Begin);
    for (size_t First = 0, Next = 0; First < Implicit.size(); First = Next) {
      const uintptr_t Begin = Implicit[First]->Begin;
      uintptr_t End = Begin + 1;
      for (; Next < Implicit.size() && Implicit[Next]->Begin < End; ++Next)
        End = std::max(End, Implicit[Next]->Begin + Implicit[Next]->Size);
      for (MapItem *Item : llvm::ArrayRef(Implicit).slice(First, Next - First))
        Item->Begin = Begin, Item->Size = End - Begin;
    }
  }

  /// Ranges come first, since a pointer may lead into any range of the same construct.
  llvm::Error resolve() {
    for (bool Ranges : {true, false})
      for (MapItem &Item : Items) {
        bool IsRange = Item.Size > 0 && !Item.has(MapPointerHolder);
        if (IsRange == Ranges && !Item.has(MapLiteral) && !resolve(Item)) [[unlikely]]
          return Item.Entry ? overlapError("map", Work, Item, *Item.Entry)
                            : absentError("map", Work, Item, Table);
      }
    return llvm::Error::success();
  }

  llvm::Error allocate(Device &Target) {
    if (Kind == EntryKind::RegionWithParcel) {
      llvm::Expected<Block *> Placed = placeAsParcel(Table, Target, Work);
      if (!Placed)
        return Placed.takeError();
      ParcelBlock = *Placed;
    }
    return ParcelBlock ? llvm::Error::success() : place(Table, Target, Work);
  }

  void planCopies() {
    for (const MapItem &Item : Items) {
      if (!Item.Entry || !Item.has(MapTo))
        continue;
      Use &Used = Steps.useOf(*Item.Entry);
      if (Used.IsNew || Used.IsTakenOver || Item.has(MapAlways))
        addItem(Steps.Inbound, Used, Item, Used.IsNew);
    }
    for (MapItem &Item : Items)
      if (Item.Pointer)
        attach(Item);
    keepDevicePointers(Table, Steps.Inbound);
  }

  void planParcel() {
    auto IsInside = [&](const Piece &Each) { return Each.Storage == ParcelBlock; };
    if (!ParcelBlock || !std::ranges::all_of(Steps.Inbound.Pieces, IsInside))
      return;
    uintptr_t Begin = ParcelBlock->Address;
    uintptr_t InEnd = Begin, OutBegin = UINTPTR_MAX, OutEnd = Begin;
    for (const Piece &Each : Steps.Inbound.Pieces)
      InEnd = std::max(InEnd, Each.end());
    for (const Use &Used : Steps.Uses)
      if (Used.IsNew && Used.IsReturned) {
        OutBegin = std::min(OutBegin, Used.Entry->Device);
        OutEnd = std::max(OutEnd, Used.Entry->toDevice(Used.Entry->End));
      }
    OutBegin = llvm::alignDown(std::min(OutBegin, OutEnd), abi::ParcelAlignment);
    auto RoundedUp = [](size_t Bytes) {
      return static_cast<uint32_t>(llvm::alignTo(Bytes, abi::ParcelAlignment));
    };
    Steps.Carried = {Begin, RoundedUp(InEnd - Begin), static_cast<uint32_t>(OutBegin - Begin),
                     RoundedUp(OutEnd - OutBegin)};
  }

  /// With nothing to send or to prepare, the new entries are as ready as they will ever be.
  void markTransit(bool NeedsPreparing) {
    if (Steps.Inbound.empty() && !Steps.Carried && !NeedsPreparing)
      return;
    for (Use &Used : Steps.Uses)
      if (Used.IsNew || Used.IsMoving) {
        Used.IsMoving = true;
        Table.beginTransit(*Used.Entry);
      }
  }

  /// Until the program has ended, other threads must wait for what is half made, and not use it.
  llvm::Error abandon(llvm::Error Cause) {
    for (const Use &Used : Steps.Uses)
      if (Used.IsNew)
        Table.beginTransit(*Used.Entry);
    return Cause;
  }

private:
  /// On failure, Item.Entry is the mapping that is in the way, if any.
  bool resolve(MapItem &Item) {
    Item.Entry = Item.has(MapPrivate) ? nullptr : Table.find(Item.Begin, Item.Size);
    if (Item.Entry ? !satisfies(*Item.Entry, Item) : mustBePresent(Item))
      return false;
    if (!Item.Entry && Item.Size > 0)
      create(Item);
    if (Item.Entry && Item.isCounted())
      count(Item);
    return true;
  }

  void create(MapItem &Item) {
    using enum Mapping::Origin;
    Mapping::Origin From = Item.has(MapPrivate)         ? Private
                           : Item.has(MapPointerHolder) ? Pointer
                                                        : Clause;
    const char *Name = nameOf(Items, Item);
    Item.Entry = &Table.insert({.Begin = Item.Begin,
                                .End = Item.Begin + Item.Size,
                                .Base = Item.Base,
                                .Name = Name,
                                .From = From,
                                .IsNamedAfterMember = Name != Item.Name});
    Steps.useOf(*Item.Entry).IsNew = true;
  }

  void count(const MapItem &Item) {
    Mapping &Entry = *Item.Entry;
    if (Item.has(MapPointerHolder) && Entry.From != Mapping::Origin::Pointer)
      return;
    Use &Used = Steps.useOf(Entry);
    Used.IsSent |= Item.has(MapTo | MapPointerHolder);
    Used.IsReturned |= Item.has(MapFrom);
    // A region holds its data, so that not even another thread's `delete` frees it under a kernel.
    if (Kind != EntryKind::Data || Item.has(MapHold)) {
      Entry.Holds += !Used.CountsHold;
      Used.CountsHold = true;
    } else if (!Used.CountsReference && (Item.has(MapYields) || Entry.IsProvisional) &&
               sharesReference(Item, Used)) [[unlikely]] {
      Used.CountsReference = true;
    } else {
      Entry.References += !Used.CountsReference;
      Entry.Scopes += Work.IsScope && !Used.CountsReference && Entry.Scopes < UINT8_MAX;
      Used.CountsReference = true;
    }
  }

  /// Has a piece of a Fortran object count once, for its own clause and the object's.
  bool sharesReference(const MapItem &Item, Use &Used) const {
    Mapping &Entry = *Used.Entry;
    if (Item.has(MapReached) ? !Item.has(MapYields) : Work.IsScope || !Entry.IsProvisional)
      return false;
    if (Used.IsNew) {
      Entry.IsProvisional = true;
      return false;
    }
    if (!Item.has(MapReached)) {
      Entry.IsProvisional = false;
      Used.IsTakenOver = true;
    }
    Entry.noteYielded();
    return true;
  }

  /// The mapping that holds the device's copy of the item's pointer.
  Mapping *ownerOf(const MapItem &Item) {
    if (Item.has(MapCapture))
      for (const MapItem &Closure : Items)
        if (Closure.has(MapPrivate) && Closure.Entry &&
            Closure.Entry->contains(Item.Pointer, sizeof(void *)))
          return Closure.Entry;
    Mapping *Owner = Table.find(Item.Pointer, sizeof(void *));
    return Owner && Owner->contains(Item.Pointer, sizeof(void *)) ? Owner : nullptr;
  }

  void attach(MapItem &Item) {
    Mapping *Owner = ownerOf(Item);
    if (!Owner)
      return;
    bool PointeeIsNew = Item.Entry && Steps.useOf(*Item.Entry).IsNew;
    Use &Used = Steps.useOf(*Owner);
    if (!Item.Entry) {
      // An empty section of nothing that is mapped: the pointer keeps the host's value.
      if (Used.IsNew && Item.has(MapPointerAndObject))
        addPiece(Steps.Inbound, Used, Item.Pointer, sizeof(void *), true);
      return;
    }
    if (Item.has(MapAttach) && !Used.IsNew && !PointeeIsNew && !Item.has(MapAlways))
      return;
    if (Item.has(MapAttach))
      Item.Base = pointerAt(Item.Pointer);
    if (Owner->From == Mapping::Origin::Private)
      Steps.Inbound.Patches.push_back({Owner->toDevice(Item.Pointer), Item.deviceBase()});
    else if (!Table.attach(*Owner, Item.Pointer, Item.deviceBase()))
      return;
    addPiece(Steps.Inbound, Used, Item.Pointer, sizeof(void *), Used.IsNew);
    Used.IsMoving = true;
  }

  MappingTable &Table;
  const Construct &Work;
  std::span<MapItem> Items;
  Plan &Steps;
  const EntryKind Kind;
  Block *ParcelBlock = nullptr;
};

} // namespace

[[gnu::flatten]] llvm::Error planEntry(MappingTable &Table, Device &Target, Construct &Work,
                                       EntryKind Kind) {
  Work.Steps.clear();
  Work.Steps.IsRegion = Kind != EntryKind::Data;
  {
    MappingTable::Writer Held(Table.Lock);
    awaitItems(Table, Held, Work.Items);
    EntryPlanner Planner(Table, Work, Kind);
    Planner.joinImplicitItems();
    if (llvm::Error Err = Planner.resolve())
      return Planner.abandon(std::move(Err));
    if (llvm::Error Err = Planner.allocate(Target))
      return Planner.abandon(std::move(Err));
    Planner.planCopies();
    Planner.planParcel();
    Planner.markTransit(Target.options().checks());
    if (trace::isOn()) {
      noteNewEntries(Work);
      noteItems(Work);
    }
  }
  Work.Steps.Inbound.merge();
  return llvm::Error::success();
}

void finishEntry(MappingTable &Table, Plan &Steps) {
  MappingTable::Writer Held(Table.Lock);
  for (Use &Used : Steps.Uses)
    if (Used.IsMoving) {
      Used.IsMoving = false;
      Table.endTransit(*Used.Entry);
    }
  Table.wakeWaiters();
}

} // namespace ferry
