#include "libomptarget/mapping/Census.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/support/Error.h"

#include "llvm/ADT/MapVector.h"

namespace ferry {

std::string Census::Group::describe() const {
  const std::string Text = itemName(Name);
  return (Text.empty() ? "unnamed data" : "'" + Text + "'") + " (" + formatBytes(Bytes) +
         (Count > 1 ? " in " + std::to_string(Count) + " mappings" : "") + ")";
}

Census takeCensus(const MappingTable &Table, llvm::function_ref<Site(const Mapping &)> Blame) {
  llvm::MapVector<std::pair<const void *, const void *>, Census::Group> ByOrigin;
  Table.forEach([&](const Mapping &Entry) {
    if (Entry.From != Mapping::Origin::Clause || !Entry.Storage)
      return;
    const Site At = Blame ? Blame(Entry) : Entry.Storage->MadeAt;
    // An unrolled loop calls from many addresses, and without -g all constructs share a location.
    const void *Place = At.Where && Entry.Name ? At.Where : At.ReturnAddress;
    Census::Group &Alike = ByOrigin[{Entry.Name, Place}];
    Alike = {Entry.Name, At, Alike.Count + 1, Alike.Bytes + Entry.size(), Entry.Device};
  });

  Census Result;
  for (const auto &[Origin, Alike] : ByOrigin) {
    Result.Groups.push_back(Alike);
    Result.Count += Alike.Count;
    Result.Bytes += Alike.Bytes;
  }
  std::ranges::stable_sort(Result.Groups, std::greater(), &Census::Group::Bytes);
  return Result;
}

} // namespace ferry
