#include "libomptarget/mapping/Placement.h"

#include "abi/KernelAbi.h"
#include "libomptarget/device/Device.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Margins.h"

#include "llvm/Support/MathExtras.h"

namespace ferry {
namespace {

/// What the device's allocator guarantees.
constexpr size_t MaxAlignment = 256;
constexpr size_t MallocAlignment = 16;

size_t alignmentOf(uintptr_t Address) { return llvm::MinAlign(Address, MaxAlignment); }

/// Lays mappings out in a block that does not exist yet, keeping each one's offset in its Device.
class Layout {
public:
  /// Types are not known, so all of the alignment that the range or its base has is kept.
  void add(Mapping &Entry) {
    size_t Modulus = std::max(alignmentOf(Entry.Base), alignmentOf(Entry.Begin));
    if (Entry.size() >= MallocAlignment)
      Modulus = std::max(Modulus, MallocAlignment);
    addAt(Entry, End + ((Entry.Begin - End) & (Modulus - 1)), Modulus);
  }

  /// A large array is placed as if it had its own allocation, which is what coalesces best, even
  /// though malloc puts it 16 bytes into a page.
  void addLarge(Mapping &Entry) {
    size_t FromBase = Entry.Begin - Entry.Base + Entry.Base % MallocAlignment;
    addAt(Entry, FromBase % MaxAlignment, MaxAlignment);
  }

  void addBetweenMargins(Mapping &Entry) {
    size_t Before = llvm::alignTo(marginBefore(Entry), MaxAlignment);
    addAt(Entry, Before + Entry.Begin % MaxAlignment, MaxAlignment);
    End += marginAfter(Entry);
  }

  bool empty() const { return Tenants == 0; }
  /// The allocator aligns a small block only as far as its size.
  size_t size() const { return std::max(llvm::alignTo(End, abi::ParcelAlignment), Alignment); }

  llvm::Expected<Block *> allocate(MappingTable &Table, Device &Target,
                                   const Construct &Work) const {
    Store From = Store::Common;
    llvm::Expected<void *> Memory =
        Work.Steps.IsRegion ? Target.allocateForRegion(size(), From) : Target.allocate(size());
    if (!Memory) {
      std::string What = describeItem(Last->Name, Last->Begin, Last->size());
      if (Tenants > 1)
        What = std::to_string(Tenants) + " small items, the last being " + What;
      return withContext(Memory.takeError(), "cannot map " + What);
    }
    return &Table.createBlock(
        {reinterpret_cast<uintptr_t>(*Memory), size(), Tenants, Work.At, From});
  }

private:
  void addAt(Mapping &Entry, size_t Offset, size_t Modulus) {
    Entry.Device = Offset;
    End = Offset + Entry.size();
    Alignment = std::max(Alignment, Modulus);
    Last = &Entry;
    ++Tenants;
  }

  size_t End = 0;
  size_t Alignment = 1;
  size_t Tenants = 0;
  const Mapping *Last = nullptr;
};

void moveIn(Mapping &Entry, Block &Storage) {
  Entry.Storage = &Storage;
  Entry.Device += Storage.Address;
}

llvm::Error placeAlone(MappingTable &Table, Device &Target, const Construct &Work, Mapping &Entry) {
  Layout Alone;
  if (hasMargins(Target))
    Alone.addBetweenMargins(Entry);
  else if (Entry.size() > MaxPackedBytes)
    Alone.addLarge(Entry);
  else
    Alone.add(Entry);
  llvm::Expected<Block *> Storage = Alone.allocate(Table, Target, Work);
  if (!Storage)
    return Storage.takeError();
  moveIn(Entry, **Storage);
  if (isSanitized(Target))
    poisonMargins(Entry);
  return llvm::Error::success();
}

/// Allocates the slab for the new mappings that have no block yet.
llvm::Expected<Block *> fillSlab(MappingTable &Table, Device &Target, const Construct &Work,
                                 const Layout &Slab) {
  if (Slab.empty())
    return nullptr;
  llvm::Expected<Block *> Storage = Slab.allocate(Table, Target, Work);
  if (Storage)
    for (const Use &Used : Work.Steps.Uses)
      if (Used.IsNew && !Used.Entry->Storage)
        moveIn(*Used.Entry, **Storage);
  return Storage;
}

} // namespace

llvm::Error place(MappingTable &Table, Device &Target, const Construct &Work) {
  const bool Packs = Target.options().uses(Trick::Packing) && !hasMargins(Target);
  Layout Slab;
  for (const Use &Used : Work.Steps.Uses) {
    if (!Used.IsNew)
      continue;
    if (Packs && Used.Entry->size() <= MaxPackedBytes)
      Slab.add(*Used.Entry);
    else if (llvm::Error Err = placeAlone(Table, Target, Work, *Used.Entry))
      return Err;
  }
  return fillSlab(Table, Target, Work, Slab).takeError();
}

llvm::Expected<Block *> placeAsParcel(MappingTable &Table, Device &Target, const Construct &Work) {
  constexpr std::pair<bool, bool> SentAndReturned[] = {
      {true, false}, {true, true}, {false, true}, {false, false}};
  Layout Slab;
  for (auto [IsSent, IsReturned] : SentAndReturned)
    for (const Use &Used : Work.Steps.Uses) {
      if (!Used.IsNew || Used.IsSent != IsSent || Used.IsReturned != IsReturned)
        continue;
      Slab.add(*Used.Entry);
      if (Slab.size() > abi::MaxParcelBytes)
        return nullptr;
    }
  return fillSlab(Table, Target, Work, Slab);
}

} // namespace ferry
