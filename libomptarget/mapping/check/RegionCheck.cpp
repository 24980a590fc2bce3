#include "libomptarget/mapping/check/RegionCheck.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Explanations.h"
#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/mapping/check/HostMemory.h"

#include "llvm/ADT/StringExtras.h"

namespace ferry::check {
namespace {

constexpr std::chrono::seconds Patience{2};
/// How far into each mapping pointers are looked for.
constexpr size_t SearchedBytes = 4096;
constexpr size_t PointerBytes = sizeof(void *);
/// With Clang 22, a section through a member does not map the member itself.
constexpr const char *MemberAdvice =
    "map the struct together with a section through that member, as in map(s, s.p[0:n])";

/// Whether the region keeps the item's mapping alive.
bool isHeld(const MapItem &Item) {
  return Item.Entry && Item.isCounted() && !Item.has(MapPointerHolder);
}

/// A pointer that the region uses without a clause, or as p[:0]. A section that only turns out to
/// be empty is never read.
bool asksForPointee(const MapItem &Item) {
  if (Item.Size > 0 || !Item.Begin || Item.has(MapLiteral | MapAttach | MapCapture))
    return false;
  return Item.has(MapImplicit) || llvm::StringRef(itemName(Item.Name)).ends_with(":0]");
}

/// A variable that the region uses without a clause, of which only some members are mapped.
bool isPartlyPresent(const MapItem &Item) {
  return isHeld(Item) && Item.Size > 0 && !Item.Entry->contains(Item.Begin, Item.Size);
}

bool isOnlyWritten(const MapItem &Item) { return Item.has(MapFrom) && !Item.has(MapTo); }

std::string hex(uintptr_t Address) { return "0x" + llvm::utohexstr(Address, true); }

} // namespace

// By the system's clock, the only one with which ThreadSanitizer sees the lock.
RegionCheck::RegionCheck(Checker &Owner, const Construct &Work, Queue &Through, bool IsUnified)
    : Owner(Owner), Work(Work), Through(Through), IsUnified(IsUnified),
      Turn(Owner.Turn, std::chrono::system_clock::now() + Patience) {}

llvm::Error RegionCheck::beforeKernel() {
  const std::scoped_lock Lock(Owner.Mutex);
  Owner.noteEmptySections(Work);
  findReachable();
  for (const MapItem &Item : Work.Items) {
    if (!IsUnified && !Item.Entry && asksForPointee(Item))
      checkPointer(Item);
    if (!IsUnified && isPartlyPresent(Item))
      checkAbsentMembers(Item);
  }
  for (uintptr_t Block : Reachable) {
    const Watched &Each = *Owner.find(Block);
    if (llvm::Error Err = Each.checkMargins(Through))
      return Err;
    if (llvm::Error Err = findStrays(Each))
      return Err;
  }
  return checkFreshness();
}

llvm::Error RegionCheck::afterKernel() {
  const std::scoped_lock Lock(Owner.Mutex);
  // Another thread may have unmapped what the region does not name.
  for (uintptr_t Block : Reachable)
    if (const Watched *Each = Owner.find(Block))
      if (llvm::Error Err = Each->checkMargins(Through, "it"))
        return Err;
  // What the kernel has overwritten was most likely no pointer, but a variable without a value.
  for (const Stray &Each : Strays) {
    const Watched *Holder = Owner.find(Each.Block);
    if (!Holder || Each.Offset + PointerBytes > Holder->host().size())
      continue;
    auto Now = readDevice(Through, Holder->device() + Each.Offset, PointerBytes);
    if (!Now)
      return Now.takeError();
    if (pointerAt(reinterpret_cast<uintptr_t>(Now->data())) == Each.Value)
      report(Each);
  }
  return llvm::Error::success();
}

void RegionCheck::afterFault() const {
  const std::scoped_lock Lock(Owner.Mutex);
  for (const Stray &Each : Strays)
    report(Each);
}

void RegionCheck::findReachable() {
  for (const MapItem &Item : Work.Items) {
    // A literal may be the result of `use_device_ptr`.
    const uintptr_t Address = isHeld(Item) ? Item.Entry->Device : Item.Begin;
    if (const Watched *Found = Owner.find(Address))
      Reachable.insert(Found->blockBegin());
  }
  NamedCount = Reachable.size();
  const MappingTable::Writer Held(Owner.Table.Lock);
  for (uintptr_t Block : Owner.Declared)
    followAttachments(Owner.find(Block)->host());
  // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile.
  for (size_t Index = 0; Index < Reachable.size(); ++Index)
    followAttachments(Owner.find(Reachable[Index])->host());
}

void RegionCheck::followAttachments(HostRange Holder) {
  Owner.Table.forEachAttachment(Holder.Begin, Holder.End, [&](uintptr_t, uintptr_t OnDevice) {
    if (const Watched *Pointee = Owner.find(OnDevice))
      Reachable.insert(Pointee->blockBegin());
  });
}

// Some devices can reach all of the host's memory, but a program may count on that only if it
// requires unified shared memory. So the plugin is asked for the driver's own blocks as well.
bool RegionCheck::isDeviceAddress(uintptr_t Address) const {
  const Device &Target = Owner.Target;
  const auto *Pointer = reinterpret_cast<const void *>(Address);
  return Owner.find(Address) || Target.isTracked(Pointer) ||
         (Target.plugin()->canAddress && Target.plugin()->canAddress(Target.handle(), Pointer, 1) &&
          Target.canAddress(Pointer, 1));
}

std::string RegionCheck::describeMapped(uintptr_t Host) const {
  const MappingTable::Writer Held(Owner.Table.Lock);
  const Mapping *Found = Owner.Table.find(Host, 1);
  return Found && Found->From != Mapping::Origin::Pointer ? describe(*Found) : "";
}

void RegionCheck::checkPointer(const MapItem &Item) const {
  if (isDeviceAddress(Item.Begin))
    return;
  // An indirect call takes the host's address of a function.
  if (const HostUse Use = useOf(Item.Begin); Use == HostUse::Code || Use == HostUse::Unreadable)
    return;
  const std::string Name = itemName(Item.Name);
  warnOnceAt(Work.At, "pointer " + Name, [&] {
    const std::string Start = (Name.empty() ? "a pointer" : "the pointer '" + Name + "'") + " (" +
                              hex(Item.Begin) + ") reaches a kernel on device " +
                              std::to_string(Owner.Target.number()) + " unmapped";
    if (const std::string Below = describeMapped(Item.Begin - 1); !Below.empty())
      return Start + ", as it points just past " + Below +
             "; if it marks the end of that, compute it in the region";
    return Start + "; if the kernel follows it, map what it points to with an array section";
  });
}

// A member that leads to mapped data is surely meant for the kernel. Others may be the host's own.
void RegionCheck::checkAbsentMembers(const MapItem &Item) const {
  std::vector<std::byte> Head(std::min(Item.Size, SearchedBytes));
  if (!readHost(Item.Begin, Head))
    return;
  for (size_t At = -Item.Begin % PointerBytes; At + PointerBytes <= Head.size();
       At += PointerBytes) {
    const uintptr_t Word = pointerAt(reinterpret_cast<uintptr_t>(&Head[At]));
    if (!looksLikeAddress(Word) || Item.Entry->contains(Item.Begin + At, PointerBytes))
      continue;
    const std::string Pointee = describeMapped(Word);
    if (Pointee.empty())
      continue;
    return warnOnceAt(Work.At, "absent member " + itemName(Item.Name), [&] {
      return "a kernel on device " + std::to_string(Owner.Target.number()) + " gets only part of " +
             describeItem(Item.Name, Item.Begin, Item.Size) + ", without the pointer at byte " +
             std::to_string(At) + " to " + Pointee + "; if the kernel follows it, " + MemberAdvice;
    });
  }
}

llvm::Error RegionCheck::checkFreshness() {
  auto Check = [&](Watched *Each, HostRange Part) {
    if (!Each || Each->isPrivate())
      return llvm::Error(llvm::Error::success());
    const HostRange All = Each->host();
    return Each->checkFresh(Work, {std::max(Part.Begin, All.Begin), std::min(Part.End, All.End)},
                            Through);
  };
  for (const MapItem &Item : Work.Items)
    if (isHeld(Item) && !isOnlyWritten(Item) && !isSpan(Work.Items, Item))
      if (llvm::Error Err = Check(Owner.find(Item.Entry->Device),
                                  Item.Size ? HostRange{Item.Begin, Item.Begin + Item.Size}
                                            : HostRange::everything()))
        return Err;
  for (llvm::ArrayRef<uintptr_t> Unnamed :
       {Reachable.getArrayRef().drop_front(NamedCount), llvm::ArrayRef(Owner.Declared)})
    for (uintptr_t Block : Unnamed)
      if (llvm::Error Err = Check(Owner.find(Block), HostRange::everything()))
        return Err;
  return llvm::Error::success();
}

// The places of pointers are not known, so this goes by values.
llvm::Error RegionCheck::findStrays(const Watched &Holder) {
  if (IsUnified || Holder.HoldsOnlyNumbers)
    return llvm::Error::success();
  auto Head = readDevice(Through, Holder.device(), std::min(Holder.host().size(), SearchedBytes));
  if (!Head)
    return Head.takeError();
  std::optional<Stray> First;
  for (size_t At = -Holder.device() % PointerBytes; At + PointerBytes <= Head->size();
       At += PointerBytes) {
    const uintptr_t Word = pointerAt(reinterpret_cast<uintptr_t>(&(*Head)[At]));
    if (!looksLikeAddress(Word) || Owner.Idle.contains(Holder.host().Begin + At) ||
        isDeviceAddress(Word))
      continue;
    const HostUse Use = useOf(Word);
    // Return addresses give away what earlier calls have left in a variable without a value.
    if (Use == HostUse::Code)
      return llvm::Error::success();
    if (Use == HostUse::Variables && !First)
      First = {Holder.blockBegin(), At, Word};
  }
  if (First)
    Strays.push_back(*First);
  return llvm::Error::success();
}

void RegionCheck::report(const Stray &Found) const {
  const Watched *Holder = Owner.find(Found.Block);
  if (!Holder)
    return;
  warnOnceAt(Work.At, "member " + Holder->name(), [&] {
    const std::string Pointee = describeMapped(Found.Value);
    return "a host address (" + hex(Found.Value) + ") reaches a kernel on device " +
           std::to_string(Owner.Target.number()) + " unmapped, at byte " +
           std::to_string(Found.Offset) + " of " + Holder->describe() +
           (Pointee.empty() ? "" : "; it is not attached to " + Pointee) +
           "; if the kernel follows it, " + MemberAdvice;
  });
}

} // namespace ferry::check
