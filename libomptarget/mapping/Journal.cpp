#include "libomptarget/mapping/Journal.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/trace/Catalogue.h"
#include "libomptarget/trace/Intervals.h"
#include "libomptarget/trace/Stream.h"

#include <algorithm>

namespace ferry {
namespace {

/// Ferry's own items, which no clause names.
constexpr uint64_t HelperFlags = MapPointerHolder | MapCapture | MapAttach;

trace::Item itemFor(const MapItem &Item) {
  return {.Name = labelOf(Item.Name),
          .HostAddress = Item.Begin,
          .Bytes = Item.Size,
          .IsTo = Item.has(MapTo),
          .IsFrom = Item.has(MapFrom),
          .IsDeleted = Item.has(MapDelete),
          .IsImplicit = Item.has(MapImplicit),
          .IsPrivate = Item.has(MapPrivate | MapLiteral),
          .IsLent = Item.has(MapReturn)};
}

void addState(trace::Item &Into, const Mapping &Entry) {
  Into.IsPermanent = Entry.isPermanent();
  Into.DeviceAddress = Entry.toDevice(Into.HostAddress);
  Into.References = Entry.References;
  Into.Holds = Entry.Holds;
}

trace::Item itemFor(const Mapping &Entry) {
  trace::Item Result{.Name = labelOf(Entry.Name),
                     .HostAddress = Entry.Begin,
                     .Bytes = Entry.size(),
                     .IsPrivate = Entry.From == Mapping::Origin::Private};
  addState(Result, Entry);
  return Result;
}

bool isNew(const Plan &Steps, const Mapping &Entry) {
  return Entry.UseIndex < Steps.Uses.size() && Steps.Uses[Entry.UseIndex].Entry == &Entry &&
         Steps.Uses[Entry.UseIndex].IsNew;
}

void noteEntry(Plan &Steps, const Mapping &Entry) {
  if (Entry.From != Mapping::Origin::Pointer)
    Steps.Notes.Entries.push_back(itemFor(Entry));
}

} // namespace

const trace::Label *labelOf(const char *Name) {
  if (!Name)
    return nullptr;
  return trace::recall<trace::Label>(Name, [&]() -> const trace::Label * {
    std::string Text = itemName(Name);
    return Text.empty() ? nullptr : trace::intern(trace::Label{.Text = std::move(Text)});
  });
}

void noteMove(Transfer &Into, const Use &Used, const MapItem &Item) {
  const Mapping &Entry = *Used.Entry;
  uintptr_t Begin = std::max(Item.Begin, Entry.Begin);
  const uintptr_t End = std::min(Item.Begin + Item.Size, Entry.End);
  // What an earlier item has just moved, as when a mapper names a struct and then a member.
  if (Used.LastPiece != Use::NoPiece)
    if (const Piece &Last = Into.Pieces[Used.LastPiece]; Begin >= Last.Host)
      Begin = std::max(Begin, Last.Host + Last.Size);
  if (Begin >= End)
    return;
  const trace::Label *Name = labelOf(Item.Name);
  const bool Continues = !Into.Moves.empty() && Into.Moves.back().Name == Name &&
                         Entry.contains(Into.Moves.back().Host, 1);
  Into.Moves.push_back({Name, Begin, Entry.toDevice(Begin), End - Begin, Continues});
}

void noteNewEntries(Construct &Work) {
  // An entry that has no name takes that of the first item in it that has.
  for (const MapItem &Item : Work.Items)
    if (Item.Entry && isNew(Work.Steps, *Item.Entry) && !labelOf(Item.Entry->Name))
      Item.Entry->Name = Item.Name;
  for (const Use &Used : Work.Steps.Uses)
    if (Used.IsNew)
      noteEntry(Work.Steps, *Used.Entry);
}

void noteDyingEntries(Plan &Steps) {
  for (const Use &Used : Steps.Uses)
    if (Used.IsDying)
      noteEntry(Steps, *Used.Entry);
}

void noteItems(Construct &Work) {
  if (!trace::needs().Items)
    return;
  for (const MapItem &Item : Work.Items) {
    if (Item.has(MapLiteral | HelperFlags))
      continue;
    trace::Item &Noted = Work.Steps.Notes.Items.emplace_back(itemFor(Item));
    if (!Item.Entry)
      continue;
    addState(Noted, *Item.Entry);
    Noted.IsNew = isNew(Work.Steps, *Item.Entry);
    if (!Noted.Name)
      Noted.Name = labelOf(Item.Entry->Name);
  }
}

void reportArguments(Construct &Work) {
  Work.Steps.Notes.AreItemsReported = false;
  if (!trace::needs().Items)
    return;
  std::vector<trace::Item> Listed;
  for (const MapItem &Item : Work.Items)
    if (!Item.has(HelperFlags))
      Listed.push_back(itemFor(Item));
  trace::list(trace::Listing::Arguments, Listed);
}

void reportLoan(const MappingTable &Table, Construct &Work) {
  if (!trace::needs().Items || Work.Steps.Notes.AreItemsReported)
    return;
  {
    BigReaderLock::Reader Held(Table.Lock, *Work.Slot);
    noteItems(Work);
  }
  reportItems(Work.Steps);
}

void reportTable(const MappingTable &Table, ReaderSlot &Slot) {
  if (!trace::needs().Tables)
    return;
  std::vector<trace::Item> Listed;
  {
    BigReaderLock::Reader Held(Table.Lock, Slot);
    Table.forEach([&](const Mapping &Entry) { Listed.push_back(itemFor(Entry)); });
  }
  trace::list(trace::Listing::Table, Listed);
}

void reportItems(Plan &Steps) {
  if (!Steps.Notes.Items.empty())
    trace::list(trace::Listing::Mapped, Steps.Notes.Items);
  Steps.Notes.Items.clear();
  Steps.Notes.AreItemsReported = true;
}

void reportEntries(Plan &Steps, trace::Kind What, Device &Target, trace::Interval OnHost) {
  uint64_t Bytes = 0;
  for (const trace::Item &Each : Steps.Notes.Entries)
    Bytes += Each.Bytes;
  trace::Divider Shares(OnHost, Bytes);
  for (const trace::Item &Each : Steps.Notes.Entries) {
    trace::Event Done = trace::makeEvent(What, Target.facts());
    Done.Name = Each.Name;
    Done.HostAddress = Each.HostAddress;
    Done.DeviceAddress = Each.DeviceAddress;
    Done.Bytes = Each.Bytes;
    Done.OnHost = Shares.next(Each.Bytes);
    trace::beginUntimed(Done);
    trace::endUntimed(Done);
  }
  Steps.Notes.Entries.clear();
}

llvm::Error reportMoves(Transfer &Work, trace::Kind What, Queue &Through, uintptr_t CarriedBegin,
                        uintptr_t CarriedEnd, llvm::function_ref<llvm::Error()> Copy) {
  for (Move &Each : Work.Moves)
    Each.IsCarried = Each.Device >= CarriedBegin && Each.Device < CarriedEnd;
  llvm::Error Err =
      traceCopies(Through, {.What = What, .Device = Through.device().facts()}, Work.Moves, Copy);
  Work.Moves.clear();
  return Err;
}

} // namespace ferry
