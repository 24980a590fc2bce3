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

constexpr size_t MaxDimensions = 16;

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

/// Whether the section's source text, which comes with line tables, shows that it has no step.
bool isKnownToHaveNoStep(llvm::StringRef Name) {
  llvm::StringRef Expression = Name.split(';').second.split(';').first;
  // Colons are counted for each open bracket; any other use of them errs towards "unknown".
  llvm::SmallVector<unsigned> Colons;
  for (char Each : Expression) {
    if (Each == '[')
      Colons.push_back(0);
    else if (Each == ']' && !Colons.empty())
      Colons.pop_back();
    else if (Each == ':' && !Colons.empty() && ++Colons.back() > 1)
      return false;
  }
  return Expression.ends_with("]");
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

llvm::Error expandStrided(const MapItem &Section, std::vector<MapItem> &Into) {
  if (Section.has(MapMemberOf))
    return refuse("Clang does not say where in its struct the array starts");
  const auto *Records = reinterpret_cast<const Dimension *>(Section.Begin);
  size_t Count = Section.Size;
  if (Count < 2 || Count > MaxDimensions || Records[Count - 1].Offset != 0 ||
      Records[Count - 1].Count != 1)
    return refuse("Clang does not say how many dimensions it has");
  std::span<const Dimension> Dimensions(Records, Count - 1);
  uint64_t ElementBytes = Records[Count - 1].Stride;
  for (const Dimension &Each : Dimensions)
    if (Each.Count == 0)
      return llvm::Error::success();
  bool MayHaveStep = !Section.Name || !isKnownToHaveNoStep(Section.Name);
  std::optional<uint64_t> Offset = firstOffset(Dimensions, ElementBytes, MayHaveStep);
  if (!Offset)
    return refuse("it starts after the first row, and Clang does not say how long a row is");
  addParts({Section.Base, Section.Base + *Offset, ElementBytes,
            Section.Flags & (MapTo | MapFrom | MapPresent), 0, Section.Name},
           Dimensions, Into);
  return llvm::Error::success();
}

} // namespace ferry
