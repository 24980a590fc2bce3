#include "libomptarget/api/StridedSection.h"

#include "libomptarget/support/Error.h"

#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <span>

namespace ferry {
namespace {

/// As Clang describes one. Offset counts indices, while Stride is a row's bytes times the step.
struct Dimension {
  uint64_t Offset;
  uint64_t Count;
  uint64_t Stride;
};

llvm::Error refuse(const llvm::Twine &Why) {
  return makeError("cannot update a section with gaps: " + Why +
                   "; update a contiguous section instead, or use omp_target_memcpy_rect");
}

/// The row's size is not passed. It divides the stride, is made of whole Units, and holds at least
/// Needed bytes; that often leaves one answer.
std::optional<uint64_t> rowBytes(uint64_t Stride, uint64_t Unit, uint64_t Needed) {
  for (uint64_t Step = 2; Step * Needed <= Stride; ++Step)
    if (Stride % (Step * Unit) == 0)
      return std::nullopt;
  return Stride;
}

llvm::StringRef expressionOf(const char *Name) {
  return llvm::StringRef(Name).split(';').second.split(';').first;
}

/// Whether the last subscript surely has a step other than 1. Colons that may belong to a
/// conditional or a scope make it unsure.
bool endsWithStep(llvm::StringRef Expression) {
  llvm::StringRef Last = Expression.rsplit('[').second;
  return Last.count(':') == 2 && Last.count(']') == 1 && Last.ends_with("]") &&
         !Last.ends_with(":1]") && !Last.contains('?') && !Last.contains("::");
}

/// What the section's source text adds to Clang's records.
struct Spelling {
  size_t Rank = 0; ///< The number of subscripts at its end; 0 if there is no text.
  bool MayHaveStep = false;
};

Spelling readSpelling(const char *Name) {
  Spelling Found;
  // Colons are counted for each open bracket; any other use of them errs towards a step.
  llvm::SmallVector<unsigned> Colons;
  for (char Each : expressionOf(Name)) {
    if (Each == '[') {
      Found.Rank += Colons.empty();
      Colons.push_back(0);
    } else if (Colons.empty()) {
      Found.Rank = 0;
    } else if (Each == ']') {
      Colons.pop_back();
    } else if (Each == ':') {
      Found.MayHaveStep |= ++Colons.back() > 1;
    }
  }
  return Found;
}

/// Whether there is a record for each subscript, and then one for the element. Clang's Size counts
/// the records, unless the last length is not a constant: then it is that length in bytes.
bool hasRank(const Dimension *Records, size_t Rank, size_t Size) {
  const Dimension &Element = Records[Rank];
  return Element.Offset == 0 && Element.Count == 1 &&
         (Size == Rank + 1 || Size == Records[Rank - 1].Count * Element.Stride);
}

/// The distance from the array's start to the section's first element.
std::optional<uint64_t> firstOffset(std::span<const Dimension> Dimensions, uint64_t ElementBytes,
                                    bool MayHaveStep) {
  uint64_t Offset = 0;
  uint64_t Extent = ElementBytes;
  for (size_t Index = Dimensions.size(); Index-- > 0;) {
    const Dimension &Each = Dimensions[Index];
    std::optional<uint64_t> Row = ElementBytes;
    if (Each.Offset > 0 && Index + 1 < Dimensions.size())
      Row = MayHaveStep ? rowBytes(Each.Stride, ElementBytes, Extent) : Each.Stride;
    if (!Row)
      return std::nullopt;
    Offset += Each.Offset * *Row;
    Extent += Each.Offset * *Row + (Each.Count - 1) * Each.Stride;
  }
  return Offset;
}

void addParts(MapItem Part, std::span<const Dimension> Dimensions, std::vector<MapItem> &Into) {
  if (Dimensions.empty())
    return Into.push_back(Part);
  const Dimension &Outer = Dimensions.front();
  if (Dimensions.size() == 1 && Outer.Stride == Part.Size) {
    Part.Size *= Outer.Count;
    return Into.push_back(Part);
  }
  for (uint64_t Index = 0; Index < Outer.Count; ++Index, Part.Begin += Outer.Stride)
    addParts(Part, Dimensions.subspan(1), Into);
}

} // namespace

llvm::Error checkNoStepWasDropped(const MapItem &Section) {
  if (!Section.Name || !endsWithStep(expressionOf(Section.Name)))
    return llvm::Error::success();
  return refuse("Clang 19 drops the step of '" + expressionOf(Section.Name) +
                "', which Clang 22 keeps");
}

llvm::Error expandStrided(const MapItem &Section, std::vector<MapItem> &Into) {
  if (Section.has(MapMemberOf))
    return refuse("Clang does not say where in its struct the array starts");
  const auto *Records = reinterpret_cast<const Dimension *>(Section.Begin);
  auto [Rank, MayHaveStep] = readSpelling(Section.Name);
  if (Rank == 0)
    return refuse("Clang describes it fully only with -g or -gline-tables-only");
  if (!hasRank(Records, Rank, Section.Size))
    return refuse("Clang does not say how many dimensions it has");
  std::span<const Dimension> Dimensions(Records, Rank);
  uint64_t ElementBytes = Records[Rank].Stride;
  for (const Dimension &Each : Dimensions)
    if (Each.Count == 0)
      return llvm::Error::success();
  std::optional<uint64_t> Offset = firstOffset(Dimensions, ElementBytes, MayHaveStep);
  if (!Offset)
    return refuse("it starts after the first row, and Clang does not say how long a row is");
  addParts({Section.Base, Section.Base + *Offset, ElementBytes,
            Section.Flags & (MapTo | MapFrom | MapPresent), 0, Section.Name},
           Dimensions, Into);
  return llvm::Error::success();
}

} // namespace ferry
