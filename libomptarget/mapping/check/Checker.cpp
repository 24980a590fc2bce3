#include "libomptarget/mapping/check/Checker.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/image/Library.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Census.h"
#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/support/Messages.h"

#include "llvm/ADT/DenseSet.h"

namespace ferry::check {

static std::string explainLeftover(const Watched *Left) {
  const std::vector<Site> Suspects = Left ? Left->Entries.suspects() : std::vector<Site>();
  if (Suspects.empty())
    return "";
  std::string Text = ", as this entry";
  for (const Site &Other : llvm::drop_begin(Suspects))
    Text += " or that at " + describe(Other);
  Text += " has no exit";
  if (Left->Withheld)
    Text += ", and so it was not copied back at " + describe(*Left->Withheld);
  return Text;
}

Watched *Checker::find(uintptr_t OnDevice) {
  const auto Above = Watches.upper_bound(OnDevice);
  if (Above == Watches.begin())
    return nullptr;
  Watched &Below = std::prev(Above)->second;
  return OnDevice < Below.blockEnd() ? &Below : nullptr;
}

void Checker::noteEmptySections(const Construct &Work) {
  for (const MapItem &Item : Work.Items)
    if (Item.Pointer && !Item.Entry && !Item.has(MapCapture))
      Idle.insert(Item.Pointer);
}

void Checker::noteEntry(const Construct &Work) {
  for (const MapItem &Item : Work.Items)
    if (Item.has(MapOnlyNumbers) && Item.Entry && Item.Size == Item.Entry->size())
      if (Watched *Owner = find(Item.Entry->Device))
        Owner->HoldsOnlyNumbers = true;
  for (const Use &Used : Work.Steps.Uses)
    if (Used.CountsReference && !Work.IsScope && !Used.Entry->isPermanent())
      if (Watched *Owner = find(Used.Entry->Device))
        Owner->Entries.enter(Work.At);
}

llvm::Error Checker::didAllocate(const Construct &Work, Queue &Through) {
  llvm::DenseSet<std::pair<uintptr_t, size_t>> Sent;
  for (const Piece &Each : Work.Steps.Inbound.Pieces)
    Sent.insert({Each.Device, Each.Size});
  const std::scoped_lock Lock(Mutex);
  for (const Use &Used : Work.Steps.Uses) {
    if (!Used.IsNew)
      continue;
    const Mapping &Entry = *Used.Entry;
    Idle.erase(Idle.lower_bound(Entry.Begin), Idle.lower_bound(Entry.End));
    Watched &Added = Watches.try_emplace(Entry.Storage->Address, Entry, ++Seeds).first->second;
    if (llvm::Error Err = Added.prepare(Through, Sent.contains({Entry.Device, Entry.size()})))
      return withContext(std::move(Err), "cannot prepare device memory for FERRY_CHECK");
  }
  noteEmptySections(Work);
  noteEntry(Work);
  return llvm::Error::success();
}

void Checker::didSend(const Construct &Work) {
  const std::scoped_lock Lock(Mutex);
  for (const Piece &Each : Work.Steps.Inbound.Pieces)
    if (Watched *Owner = find(Each.Device))
      Owner->didCopy(Each);
}

void Checker::didFetch(const Construct &Work) {
  const std::scoped_lock Lock(Mutex);
  for (const Piece &Each : Work.Steps.Outbound.Pieces)
    if (Watched *Owner = find(Each.Device)) {
      Owner->checkWritten(Work, Each, Target.number());
      Owner->didCopy(Each);
      Owner->Withheld.reset();
    }
}

void Checker::didLeave(const Construct &Work, bool IsRegion) {
  const std::scoped_lock Lock(Mutex);
  const MappingTable::Writer Held(Table.Lock);
  llvm::DenseSet<Watched *> Counted;
  for (const MapItem &Item : Work.Items) {
    // The item's own Entry may be gone.
    const Mapping *Left =
        Item.Entry && Item.isCounted() ? Table.find(Item.Begin, Item.Size) : nullptr;
    Watched *Owner = Left && !Left->isPermanent() ? find(Left->Device) : nullptr;
    if (!Owner)
      continue;
    if (Left->References == 0)
      Owner->Entries = {};
    else if (!IsRegion && !Work.IsScope && !Item.has(MapHold) && Counted.insert(Owner).second)
      Owner->Entries.exit(Work.At);
    if (Item.has(MapFrom) && !Item.has(MapImplicit))
      Owner->Withheld = {lastingCopy(Work.At.Where), Work.At.ReturnAddress};
  }
}

llvm::Error Checker::willRelease(const Block &Vacant, Queue &Through) {
  const std::scoped_lock Lock(Mutex);
  return Watches.extract(Vacant.Address).mapped().checkMargins(Through);
}

void Checker::didDeclare(const Mapping &Entry) {
  // The pointer that stands for a `link` variable differs between the two sides by design.
  if (Variable{.Name = Entry.Name}.isStandIn())
    return;
  const std::scoped_lock Lock(Mutex);
  if (Watches.try_emplace(Entry.Device, Entry, ++Seeds).second)
    Declared.push_back(Entry.Device);
}

void Checker::willUndeclare(uintptr_t OnDevice) {
  const std::scoped_lock Lock(Mutex);
  if (std::erase(Declared, OnDevice))
    Watches.erase(OnDevice);
}

void Checker::reportLeftovers() {
  const std::scoped_lock Lock(Mutex);
  MappingTable::Writer Held(Table.Lock);
  const Census Live = takeCensus(Table, [&](const Mapping &Entry) {
    const Watched *Owner = find(Entry.Device);
    const std::vector<Site> Suspects = Owner ? Owner->Entries.suspects() : std::vector<Site>();
    return Suspects.empty() ? Entry.Storage->MadeAt : Suspects.front();
  });
  Held.unlock();
  for (const Census::Group &Each : Live.Groups)
    warn(asPrefix(describe(Each.MadeAt)) + Each.describe() + " is still mapped on device " +
         llvm::Twine(Target.number()) + " at exit" + explainLeftover(find(Each.Device)) +
         inTermsAt(Each.MadeAt.Where,
                   "; unless it is needed to the end, unmap it with 'target exit data'"));
}

} // namespace ferry::check
