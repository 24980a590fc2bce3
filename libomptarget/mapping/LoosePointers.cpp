#include "libomptarget/mapping/LoosePointers.h"

namespace ferry {
namespace {

uintptr_t structOf(const MapItem &Item) {
  return Item.Pointer - ((Item.Flags & MapMemberOffset) >> MemberOffsetShift);
}

bool isSibling(const MapItem &Item, const MapItem &Member) {
  return Item.Size && !Item.Pointer && !Item.has(MapLiteral | MapPointerHolder) &&
         (Item.Base == structOf(Member) ||
          (structOf(Member) <= Item.Begin && Item.Begin < Member.Pointer));
}

} // namespace

void LoosePointers::addSpans(std::vector<MapItem> &Items) {
  const MappingTable::Writer Held(Table.Lock);
  for (size_t Index = 0; Index < Items.size(); ++Index) {
    const MapItem &Member = Items[Index];
    auto IsSibling = [&](const MapItem &Item) { return isSibling(Item, Member); };
    // Clang puts a struct's span before its members, and so does this.
    const auto First =
        isMemberPointer(Member) ? std::ranges::find_if(Items, IsSibling) : Items.end();
    if (First == Items.end())
      continue;
    const uintptr_t Begin = std::min(First->Begin, Member.Pointer);
    const size_t Size =
        std::max(First->Begin + First->Size, Member.Pointer + sizeof(void *)) - Begin;
    if (Size == First->Size || Table.find(Begin, Size))
      continue;
    Items.insert(First, {First->Base, Begin, Size, First->Flags & MapHold, 0, First->Name});
    ++Index;
  }
}

void LoosePointers::note(const MapItem &Item) {
  const MappingTable::Writer Held(Table.Lock);
  if (!Item.Entry || Table.find(Item.Pointer, sizeof(void *)))
    return;
  if (ByAddress.size() >= NextCleaning)
    dropStale();
  ByAddress[Item.Pointer] = {structOf(Item), Item.Begin};
  HasAny = true;
}

void LoosePointers::dropStale() {
  std::erase_if(ByAddress, [&](const auto &Each) { return !Table.find(Each.second.Section, 0); });
  NextCleaning = 2 * ByAddress.size() + 16;
}

void LoosePointers::addAttachments(std::vector<MapItem> &Items) {
  const MappingTable::Writer Held(Table.Lock);
  for (size_t Index = 0, Count = Items.size(); Index < Count; ++Index) {
    const MapItem Item = Items[Index];
    if (!Item.has(MapImplicit) || Item.has(MapLiteral | MapPrivate) ||
        Table.find(Item.Begin, Item.Size))
      continue;
    // The item is the struct, or a pointer to it.
    auto Belongs = [&](const auto &Each) {
      return Item.Size ? Each.first + sizeof(void *) <= Item.Begin + Item.Size
                       : Each.second.Struct == Item.Begin;
    };
    for (auto Next = ByAddress.lower_bound(Item.Begin);
         Next != ByAddress.end() && Belongs(*Next);) {
      const auto [Pointer, Noted] = *Next;
      const Mapping *Pointee = Table.find(Noted.Section, 0);
      if (!Pointee) {
        Next = ByAddress.erase(Next);
        continue;
      }
      ++Next;
      if (Table.find(pointerAt(Pointer), 0) != Pointee) // The program has changed it since.
        continue;
      if (MapItem &Span = Items[Index]; !Item.Size) {
        Span.Begin = Span.Size ? Span.Begin : Pointer;
        Span.Size = Pointer + sizeof(void *) - Span.Begin;
      }
      Items.push_back({Noted.Section, Noted.Section, 0, MapAttach, Pointer, Item.Name});
    }
  }
  HasAny = !ByAddress.empty();
}

} // namespace ferry
