#include "test/unit/model/Model.h"

#include <algorithm>

namespace ferry::model {

void Bytes::copy(size_t To, const Bytes &Source, size_t From, size_t Size) {
  std::copy_n(Source.Values.begin() + From, Size, Values.begin() + To);
}

void Bytes::adopt(const uint8_t *Actual, Range Part) {
  std::copy(Actual + Part.Begin, Actual + Part.End, Values.begin() + Part.Begin);
}

void Bytes::scribble(uint8_t *Actual, Range Part, unsigned Stamp) {
  for (size_t Index = Part.Begin; Index < Part.End; ++Index)
    Actual[Index] = Stamp + 37 * Index + (Index >> 8);
  adopt(Actual, Part);
}

std::optional<size_t> Bytes::firstDifference(const uint8_t *Actual) const {
  for (size_t Index = 0; Index < Values.size(); ++Index)
    if (Values[Index] != Actual[Index] && Values[Index] != Undefined)
      return Index;
  return std::nullopt;
}

std::vector<Range> Block::outsidePointers(Range Whole) const {
  std::vector<Range> Parts{Whole};
  for (size_t Pointer : Attached)
    if (Whole.holds(pointerAt(Pointer))) {
      Parts.back().End = Pointer;
      Parts.push_back({pointerAt(Pointer).End, Whole.End});
    }
  return Parts;
}

Block *Model::find(Range Storage) {
  for (Block &Each : Blocks)
    if (Each.Storage.holds(Storage))
      return &Each;
  return nullptr;
}

/// Whether the result would depend on the order of two items.
bool Model::hasRivals(const Items &List) const {
  for (const Item &One : List)
    for (const Item &Other : List) {
      if (&One != &Other && One.BasePointer && One.BasePointer == Other.BasePointer)
        return true;
      if (One.Type.Delete && Other.Type.From)
        for (const Block &Each : Blocks)
          if (Each.References > 1 && Each.Storage.holds(One.Storage) &&
              Each.Storage.holds(Other.Storage))
            return true;
    }
  return false;
}

Verdict Model::judge(Phase When, const Items &List) const {
  if (hasRivals(List))
    return Verdict::Unspecified;
  Verdict Result = Verdict::Conforms;
  std::vector<Range> New;
  for (const Item &Each : List) {
    auto Old = std::ranges::find_if(
        Blocks, [&](const Block &Other) { return Other.Storage.meets(Each.Storage); });
    auto Earlier =
        std::ranges::find_if(New, [&](Range Other) { return Other.meets(Each.Storage); });
    if (Earlier != New.end()) {
      if (!Earlier->holds(Each.Storage) || Each.Type.Present)
        return Verdict::Unspecified;
    } else if (Old == Blocks.end() ? Each.Type.Present : !Old->Storage.holds(Each.Storage)) {
      if (Each.IsSpan && When != Phase::Entry)
        return Verdict::Unspecified;
      Result = Verdict::MustStop;
    } else if (Old == Blocks.end() && When == Phase::Entry) {
      New.push_back(Each.Storage);
    }
  }
  return Result;
}

void Model::copyIn(Block &Target, Range Storage) {
  for (Range Part : Target.outsidePointers(Storage))
    Target.Contents.copy(Target.local(Part).Begin, Host, Part.Begin, Part.size());
}

void Model::copyOut(const Block &Source, Range Storage) {
  for (Range Part : Source.outsidePointers(Storage))
    Host.copy(Part.Begin, Source.Contents, Source.local(Part).Begin, Part.size());
}

std::vector<Attachment> Model::enter(const Items &List, bool Hold) {
  std::set<Block *> Created, Counted;
  for (const Item &Each : List) {
    Block *Found = find(Each.Storage);
    if (!Found) {
      Blocks.push_back({.Storage = Each.Storage,
                        .Contents = Bytes(Each.Storage.size()),
                        .IsStandIn = Each.IsStandIn});
      Created.insert(Found = &Blocks.back());
    }
    if (Found->counts(Each) && Counted.insert(Found).second)
      ++(Hold ? Found->Holds : Found->References);
    if (Each.Type.To && (Created.contains(Found) || Each.Type.Always))
      copyIn(*Found, Each.Storage);
  }

  std::vector<Attachment> Made;
  for (const Item &Each : List) {
    if (!Each.BasePointer)
      continue;
    size_t Pointer = *Each.BasePointer;
    Block *Owner = find(pointerAt(Pointer)), *Pointee = find(Each.Storage);
    if (Owner && (Each.AlwaysAttaches || Created.contains(Owner) || Created.contains(Pointee))) {
      Owner->Attached.insert(Pointer);
      Made.push_back({Pointer, Owner, Pointee});
    }
  }
  return Made;
}

void Model::exit(const Items &List, bool Hold) {
  std::set<Block *> Counted;
  for (const Item &Each : List)
    if (Block *Found = find(Each.Storage); Found && Found->counts(Each)) {
      int &Count = Hold ? Found->Holds : Found->References;
      if (Each.Type.Delete)
        Count = 0;
      else if (Counted.insert(Found).second && Count > 0)
        --Count;
    }

  auto IsUnused = [](const Block &Each) { return Each.References + Each.Holds == 0; };
  for (const Item &Each : List)
    if (Block *Found = find(Each.Storage))
      if (Each.Type.From && (IsUnused(*Found) || Each.Type.Always))
        copyOut(*Found, Each.Storage);
  Blocks.remove_if(IsUnused);
}

void Model::update(const Items &List) {
  for (const Item &Each : List)
    if (Block *Found = find(Each.Storage)) {
      if (Each.Type.To)
        copyIn(*Found, Each.Storage);
      if (Each.Type.From)
        copyOut(*Found, Each.Storage);
    }
}

} // namespace ferry::model
