#include "libomptarget/mapping/check/Checker.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/image/Library.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Census.h"
#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/support/Messages.h"

#include "llvm/ADT/DenseSet.h"

namespace ferry::check {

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

void Checker::reportLeftovers() const {
  MappingTable::Writer Held(Table.Lock);
  const Census Live = takeCensus(Table);
  Held.unlock();
  for (const Census::Group &Each : Live.Groups)
    warn(asPrefix(describe(Each.MadeAt)) + Each.describe() + " is still mapped on device " +
         llvm::Twine(Target.number()) +
         inTermsAt(Each.MadeAt.Where,
                   " at exit; unless it is needed to the end, unmap it with 'target exit data'"));
}

} // namespace ferry::check
