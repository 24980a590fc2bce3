#include "libomptarget/api/ItemReader.h"

#include "libomptarget/api/StridedSection.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/support/Error.h"

namespace ferry {
namespace {

/// A map clause's modifiers apply to all that its mapper maps, but Clang passes on only the type.
constexpr uint64_t InheritedFlags = MapAlways | MapDelete | MapHold;
/// A section may have a part for each element, and an item costs far more than an element.
constexpr size_t MostParts = 8192;
constexpr uint64_t ResultFlags = MapParameter | MapReturn;

bool hasImpossibleSize(const MapItem &Item) {
  return static_cast<int64_t>(Item.Size) < 0 || Item.Begin + Item.Size < Item.Begin;
}

llvm::Error sizeError(const MapItem &Item) {
  if (static_cast<int64_t>(Item.Size) == SizeWithGaps)
    return makeError(
        "cannot move '" + llvm::Twine(itemName(Item.Name)) +
        "': its elements are not contiguous; name the array that it is a section of, or "
        "declare the argument 'contiguous'");
  return makeError("cannot map " + describeItem(Item.Name, Item.Begin, Item.Size) +
                   ": its length is negative or too large; check the bounds of the array section");
}

} // namespace

// Field by field: a block copy of a struct that has just been written stalls on store forwarding.
inline MapItem &ItemReader::append(const MapItem &Item) {
  return Items.emplace_back(Item.Base, Item.Begin, Item.Size, Item.Flags, uintptr_t{0}, Item.Name);
}

llvm::Error ItemReader::read(uint32_t Count, const clang::MapArrays &Maps) {
  for (uint32_t Index = 0; Index < Count; ++Index) {
    MapItem Item{.Base = reinterpret_cast<uintptr_t>(Maps.Bases[Index]),
                 .Begin = reinterpret_cast<uintptr_t>(Maps.Begins[Index]),
                 .Size = static_cast<size_t>(Maps.Sizes[Index]),
                 .Flags = Maps.Types[Index],
                 .Name = Maps.Names ? Maps.Names[Index] : nullptr};
    if (When == Phase::Exit && Index + 1 < Count && isSpan(Item.Flags, Maps.Types[Index + 1]))
      Item.Flags |= MapSpan;
    void *Mapper = Maps.Mappers ? Maps.Mappers[Index] : nullptr;
    if (!Mapper && !Item.has(MapPointerAndObject | MapAttach | MapStrided) && Item.Base) [[likely]]
      append(Item);
    else if (llvm::Error Err = readSpecial(Item, Mapper))
      return Err;
  }
  return checkSizes();
}

llvm::Error ItemReader::flush() {
  if (!Flush)
    return llvm::Error::success();
  if (llvm::Error Err = checkSizes())
    return Err;
  llvm::Error Err = Flush();
  Items.clear();
  return Err;
}

inline llvm::Error ItemReader::checkSizes() const {
  for (const MapItem &Item : Items)
    if (hasImpossibleSize(Item) && !Item.has(MapLiteral)) [[unlikely]]
      return sizeError(Item);
  return llvm::Error::success();
}

llvm::Error ItemReader::readSpecial(MapItem &Item, void *Mapper) {
  if (Item.has(MapStrided))
    return forEachPart(Item, [&](const MapItem &Part) {
      if (Mapper)
        expand(Part, reinterpret_cast<clang::Mapper>(Mapper));
      else
        append(Part);
      return Items.size() < MostParts ? llvm::Error::success() : flush();
    });

  if (Item.has(MapLiteral) && Item.has(MapPointerAndObject)) {
    // For `this`, Clang passes the field's address again in place of its value.
    uintptr_t Captured = Item.Begin == Item.Base ? pointerAt(Item.Base) : Item.Begin;
    Items.push_back({Captured, Captured, 0, MapCapture, Item.Base, Item.Name});
  } else if (Item.has(MapAttach)) {
    // The pointer is read only once it is known to be mapped: after `nowait`, it may be gone.
    if (When == Phase::Entry)
      Items.push_back({Item.Begin, Item.Begin, 0,
                       Item.Flags & (MapAttach | MapAlways | MapMemberPointer | MapMemberOffset),
                       Item.Base, Item.Name});
  } else if (Mapper && !(IsPartlyPresent && Item.has(MapImplicit) && IsPartlyPresent(Item))) {
    if (hasImpossibleSize(Item))
      return sizeError(Item);
    expand(Item, reinterpret_cast<clang::Mapper>(Mapper));
  } else {
    add(Item);
  }
  return llvm::Error::success();
}

void ItemReader::expand(const MapItem &Item, clang::Mapper Mapper) {
  if (Item.has(ResultFlags) && When == Phase::Entry) {
    MapItem Result = Item;
    followPointer(Result);
    Items.push_back({Result.Base, Result.Begin, 0, Item.Flags & (ResultFlags | MapHold)});
  }
  Expanding = &Item;
  Components = 0;
  Whole = LastPart = std::nullopt;
  Mapper(this, reinterpret_cast<void *>(Item.Base), reinterpret_cast<void *>(Item.Begin),
         static_cast<int64_t>(Item.Size), Item.Flags, Item.Name);
  Expanding = nullptr;
}

[[gnu::flatten]] void ItemReader::addComponent(MapItem &&Component) {
  ++Components;
  // Clang marks the component that allocates a whole array as implicit, whatever the clause says.
  uint64_t Dropped = MapParameter | MapReturn | (~Expanding->Flags & MapImplicit);
  Component.Flags = (Component.Flags & ~Dropped) | (Expanding->Flags & InheritedFlags);
  if (Component.Begin - Expanding->Begin < Expanding->Size)
    Component.Flags = (Component.Flags & ~MapYields) | (Expanding->Flags & MapPresent);
  else
    Component.Flags |= MapReached | (Expanding->Flags & MapYields);
  if (!Component.Name)
    Component.Name = Expanding->Name;
  // At the end of `target data`, the address that was returned has replaced the pointer's.
  if (Expanding->has(MapReturn) && Component.Base == Expanding->Base && When == Phase::Exit)
    Component.Flags &= ~MapPointerAndObject;
  if (absorb(Component))
    return;
  add(Component);
  if (Components == 1 && Component.Begin == Expanding->Begin && Component.Size == Expanding->Size)
    Whole = Items.size() - 1;
}

// A mapper names each element of an array at least twice. Where that adds nothing to the array's
// own component, or only continues the element before, no item is spent on it.
bool ItemReader::absorb(const MapItem &Component) {
  if (!Whole || Component.has(MapPointerAndObject))
    return false;
  const MapItem &Array = Items[*Whole];
  size_t Offset = Component.Begin - Array.Begin;
  if (Offset >= Array.Size || Component.Size > Array.Size - Offset)
    return false;
  uint64_t Flags = Component.Flags & ~MapMemberOf;
  if ((Flags & ~Array.Flags) == 0)
    return true;
  if (MapItem *Last = LastPart ? &Items[*LastPart] : nullptr;
      Last && (Last->Flags & ~MapMemberOf) == Flags &&
      Last->Begin + Last->Size == Component.Begin) {
    Last->Size += Component.Size;
    return true;
  }
  LastPart = Items.size();
  append(Component);
  return true;
}

void ItemReader::add(const MapItem &Item) {
  if (Item.has(MapPointerAndObject) && When != Phase::Update && !Item.has(MapMemberOf | MapReturn))
    Items.push_back({Item.Base, Item.Base, sizeof(void *),
                     MapPointerHolder | (Item.Flags & (MapHold | MapDelete)), 0, Item.Name});
  MapItem &Added = append(Item);
  followPointer(Added);
  // A section of a null pointer has no storage, and the pointer stays null.
  if (!Added.Base && !Added.has(MapLiteral))
    Added.Size = Added.Begin = 0;
}

// Clang's base is then the pointer's own address. With MapReturn, it is overwritten before the
// exit.
void ItemReader::followPointer(MapItem &Item) const {
  if (!Item.has(MapPointerAndObject) || (When == Phase::Exit && Item.has(MapReturn)))
    return;
  if (When == Phase::Entry)
    Item.Pointer = Item.Base;
  Item.Base = pointerAt(Item.Base);
}

} // namespace ferry
