#include "libomptarget/mapping/Explanations.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/Census.h"
#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/support/Error.h"

namespace ferry {
namespace {

constexpr size_t MostListed = 8;

std::string cannot(const char *Action, const Construct &Work, const MapItem &Item) {
  return std::string("cannot ") + Action + " " +
         describeItem(nameOf(Work.Items, Item), Item.Begin, Item.Size) + ": ";
}

/// Whether the construct that is being planned has made the mapping.
bool isUnplaced(const Mapping &Entry) { return !Entry.Storage && !Entry.isPermanent(); }

const char *remedyForOverlap(std::string_view Action, const Mapping &Found) {
  if (isUnplaced(Found))
    return "name one section that covers both";
  if (Found.From == Mapping::Origin::Declared)
    return "keep the section within the variable";
  if (Found.From == Mapping::Origin::Associated)
    return "keep the section within the associated range";
  if (Action != "map")
    return "keep the section within the mapped range";
  return "map the whole range first, or remove the smaller mapping with 'target exit data'";
}

/// A mapping of another part of the item's array or struct, if one is next to the item.
const Mapping *findSibling(const MappingTable &Table, const MapItem &Item) {
  for (const Mapping *Each : Table.neighboursOf(Item.Begin))
    if (Each && Each->Base == Item.Base)
      return Each;
  return nullptr;
}

} // namespace

std::string describe(const Mapping &Entry) {
  const std::string What = (Entry.IsNamedAfterMember ? "the members that start with " : "") +
                           describeItem(Entry.Name, Entry.Begin, Entry.size());
  if (Entry.From == Mapping::Origin::Declared)
    return What + ", a 'declare target' variable";
  if (isUnplaced(Entry))
    return What + ", which the same construct maps";
  const std::string Place = Entry.Storage ? describe(Entry.Storage->MadeAt) : "";
  return What + (Entry.From == Mapping::Origin::Associated ? ", associated " : ", mapped ") +
         (Place.empty() ? "earlier" : "at " + Place);
}

llvm::Error overlapError(const char *Action, const Construct &Work, const MapItem &Item,
                         const Mapping &Found) {
  return makeError(cannot(Action, Work, Item) + "it partly overlaps " + describe(Found) + "; " +
                   remedyForOverlap(Action, Found));
}

llvm::Error absentError(const char *Action, const Construct &Work, const MapItem &Item,
                        const MappingTable &Table) {
  const Mapping *Sibling = findSibling(Table, Item);
  return makeError(cannot(Action, Work, Item) +
                   "it has the 'present' modifier but is not present on the device" +
                   (Sibling ? ", unlike " + describe(*Sibling) : "") +
                   "; map it first with 'target data' or 'target enter data'");
}

std::string listLargest(const MappingTable &Table) {
  const Census Live = takeCensus(Table);
  if (Live.Count == 0)
    return "\n  Nothing else is mapped on this device.";
  std::string Text = "\n  " + formatBytes(Live.Bytes) + " is mapped on this device, the most by:";
  for (const Census::Group &Each : llvm::ArrayRef(Live.Groups).take_front(MostListed)) {
    const std::string Place = describe(Each.MadeAt);
    Text += "\n    " + Each.describe() + (Place.empty() ? "" : ", mapped at " + Place);
  }
  return Text;
}

} // namespace ferry
