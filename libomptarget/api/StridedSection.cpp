#include "libomptarget/api/StridedSection.h"

#include "abi/SectionAbi.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/support/Error.h"

#include <algorithm>
#include <span>

namespace ferry {
namespace {

using DimensionList = std::span<const abi::SectionDimension>;

llvm::Error refuse(const MapItem &Item, const llvm::Twine &Why) {
  const std::string Text = itemName(Item.Name);
  std::string What = Text.empty() ? "a section with gaps" : "'" + Text + "'";
  return makeError("cannot update " + What + ": " + Why);
}

llvm::Error visitParts(MapItem Part, DimensionList Dimensions, PartVisitor Visit) {
  if (Dimensions.empty())
    return Visit(Part);
  const abi::SectionDimension &Outer = Dimensions.front();
  for (uint64_t Index = 0; Index < Outer.Count; ++Index, Part.Begin += Outer.StrideBytes) {
    Part.Base = Part.Begin;
    if (llvm::Error Err = visitParts(Part, Dimensions.subspan(1), Visit))
      return Err;
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error forEachPart(const MapItem &Item, PartVisitor Visit) {
  // Clang also marks the pointers on the way to the section.
  if (!Item.has(MapTo | MapFrom))
    return llvm::Error::success();
  if (!Item.has(MapDescribed))
    return refuse(Item, "its file was compiled without Ferry's pass plugin; compile it with "
                        "ferry-cc, or with the output of 'ferry flags'");
  const auto *Section = reinterpret_cast<const abi::Section *>(Item.Begin);
  DimensionList Dimensions(reinterpret_cast<const abi::SectionDimension *>(Section + 1),
                           Section->Dimensions);
  if (std::ranges::any_of(Dimensions, [](const abi::SectionDimension &Each) {
        return static_cast<int64_t>(Each.Count) < 0 || static_cast<int64_t>(Each.StrideBytes) < 0;
      }))
    return refuse(Item, "a length or a step is negative; check the bounds of the array section");

  size_t PartBytes = Dimensions.back().StrideBytes;
  while (!Dimensions.empty() && Dimensions.back().StrideBytes == PartBytes) {
    PartBytes *= Dimensions.back().Count;
    Dimensions = Dimensions.first(Dimensions.size() - 1);
  }
  if (PartBytes > 0)
    return visitParts({Section->FirstElement, Section->FirstElement, PartBytes,
                       Item.Flags & (MapTo | MapFrom | MapPresent), 0, Item.Name},
                      Dimensions, Visit);
  return llvm::Error::success();
}

} // namespace ferry
