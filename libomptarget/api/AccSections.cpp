#include "libomptarget/api/AccSections.h"

#include "libomptarget/api/Acc.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

namespace ferry::acc {
namespace {

using Part = Section::Part;

struct Dimension {
  long First, Length, Bytes, IsBehindPointer;
};

[[noreturn]] void refuseAt(const char *Site, const llvm::Twine &Why) {
  const clang::Location Place = placeOfSite(Site);
  fail(&Place, Site, makeError(Why));
}

/// Calls Visit for each run of neighbouring elements.
void forEachRun(char *Array, llvm::ArrayRef<Dimension> Shape,
                llvm::function_ref<void(HostRange)> Visit) {
  const Dimension &Outer = Shape.front();
  bool HasGaps = false;
  for (const auto &[Whole, Each] : llvm::zip(Shape, Shape.drop_front()))
    HasGaps |= Each.Length * Each.Bytes != Whole.Bytes;
  if (!HasGaps)
    return Visit(HostRange::of(Array + Outer.First * Outer.Bytes, Outer.Length * Outer.Bytes));
  for (long Index = Outer.First; Index < Outer.First + Outer.Length; ++Index)
    forEachRun(Array + Index * Outer.Bytes, Shape.drop_front(), Visit);
}

void addParts(std::vector<Part> &Parts, void *Base, void **Row, llvm::ArrayRef<Dimension> Shape) {
  if (!Base)
    return;
  const llvm::ArrayRef<Dimension> OfRows =
      Shape.drop_front().drop_until([](const Dimension &Each) { return Each.IsBehindPointer; });
  llvm::SmallVector<HostRange, 1> Runs;
  forEachRun(static_cast<char *>(Base), Shape.drop_back(OfRows.size()),
             [&](HostRange Run) { Runs.push_back(Run); });
  if (Runs.size() > 1)
    Parts.push_back(
        {Part::Span, Base, {Runs.front().Begin, Runs.back().End}, std::exchange(Row, nullptr)});
  for (const HostRange Run : Runs)
    Parts.push_back({OfRows.empty() ? Part::Data : Part::Table, Base, Run, Row});
  if (OfRows.empty())
    return;
  for (const HostRange Run : Runs)
    for (void *&Entry : std::span(static_cast<void **>(Run.address()), Run.size() / sizeof Base))
      addParts(Parts, Entry, &Entry, OfRows);
}

Section readSection(const char *Site, va_list Arguments) {
  Section Read{va_arg(Arguments, const char *), va_arg(Arguments, int)};
  void *Base = va_arg(Arguments, void *);
  Read.Pointer = static_cast<void **>(va_arg(Arguments, void *));
  Read.Struct = va_arg(Arguments, void *);
  llvm::SmallVector<Dimension> Shape(va_arg(Arguments, int));
  for (Dimension &Each : Shape) {
    Each = {va_arg(Arguments, long), va_arg(Arguments, long), va_arg(Arguments, long),
            va_arg(Arguments, long)};
    if (long Bytes = 0; Each.Length < 0 || __builtin_mul_overflow(Each.Length, Each.Bytes, &Bytes))
      refuseAt(Site, llvm::Twine("'") + Read.Name + "' has a length of " +
                         llvm::Twine(Each.Length) + "; check its bounds");
  }
  if (!Shape.empty() &&
      llvm::all_of(Shape, [](const Dimension &Each) { return Each.Length && Each.Bytes; }))
    addParts(Read.Parts, Base, nullptr, Shape);
  return Read;
}

} // namespace

Sections oneRange(const char *Name, void *Host, size_t Bytes, int Flags) {
  Section Only{Name, Flags};
  if (Host && Bytes)
    Only.Parts = {{Part::Data, Host, HostRange::of(Host, Bytes)}};
  return {Only};
}

Sections readSections(const char *Site, int Count, va_list Arguments) {
  Sections All;
  llvm::MapVector<void *, llvm::SmallVector<size_t>> Members;
  for (int Index = 0; Index < Count; ++Index) {
    Section &Next = All.emplace_back(readSection(Site, Arguments));
    if (!Next.Struct || Next.Pointer || Next.Parts.empty())
      continue;
    Next.Parts.front().Base = Next.Struct;
    if (!Next.has(abi::AccMustBePresent | abi::AccMayBeAbsent))
      Members[Next.Struct].push_back(Index);
  }
  for (const auto &[Struct, Indices] : Members) {
    std::vector<Part> &First = All[Indices.front()].Parts;
    HostRange Span = First.front().Range;
    for (const size_t Index : Indices) {
      const HostRange Each = All[Index].Parts.front().Range;
      Span = {std::min(Span.Begin, Each.Begin), std::max(Span.End, Each.End)};
    }
    if (Indices.size() > 1)
      First.insert(First.begin(), {Part::Span, Struct, Span});
  }
  return All;
}

bool isBrief(const Sections &All) {
  constexpr size_t MostBytes = 64 << 10;
  size_t Bytes = 0;
  for (const Section &Each : All)
    for (const Part &Piece : Each.Parts)
      Bytes += Piece.Range.size();
  return Bytes <= MostBytes;
}

std::vector<HostRange> rangesOf(const Sections &All) {
  std::vector<HostRange> Ranges;
  for (const Section &Each : All) {
    if (Each.has(abi::AccOrTarget | abi::AccPointerOnly))
      return {HostRange::everything()};
    if (Each.Pointer)
      Ranges.push_back(HostRange::of(static_cast<void *>(Each.Pointer), sizeof(void *)));
    for (const Part &Piece : Each.Parts)
      Ranges.push_back(Piece.Range);
  }
  return Ranges;
}

} // namespace ferry::acc
