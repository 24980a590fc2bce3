/// \file
/// A device's data environment: OpenMP's data constructs and queries, planned and carried out.
#ifndef FERRY_MAPPING_DATAENVIRONMENT_H
#define FERRY_MAPPING_DATAENVIRONMENT_H

#include "libomptarget/device/HostRange.h"
#include "libomptarget/mapping/LoosePointers.h"
#include "libomptarget/mapping/Planning.h"

namespace ferry {

class Queue;
namespace check {
class Checker;
} // namespace check

/// Any number of threads may call at once, each with its own Construct and Queue. All data has
/// arrived when a function returns. After a construct has failed, the program must end.
class DataEnvironment {
public:
  explicit DataEnvironment(Device &Target);
  ~DataEnvironment();

  MappingTable &table() { return Table; }
  LoosePointers &loosePointers() { return Loose; }
  /// Null without FERRY_CHECK.
  check::Checker *checker() { return Checks.get(); }

  /// Leaves the data of a parcel (Work.Steps.Carried) for the launch to move.
  llvm::Error enter(Construct &Work, Queue &Through, EntryKind Kind = EntryKind::Data);
  llvm::Error exit(Construct &Work, Queue &Through);
  /// Arrived is the part of the parcel that the kernel has sent back.
  llvm::Error exitRegion(Construct &Work, Queue &Through, const Mirror &Arrived);
  llvm::Error update(Construct &Work, Queue &Through);

  /// The device address for a mapped byte of the host, or 0.
  uintptr_t translate(ReaderSlot &Slot, uintptr_t Host) const;
  /// Whether any item that has a device copy, or points to one, is among these.
  bool holdsAnyOf(const Construct &Work) const;
  /// Whether some of the item is mapped, and some is not.
  bool holdsPartOf(ReaderSlot &Slot, const MapItem &Item) const;

  /// Adds a mapping that no construct removes, for memory that stays the caller's. Returns false,
  /// changing nothing, if the range overlaps another.
  bool addPermanent(const Mapping &Value);
  /// Returns false unless a mapping of this origin starts at Begin and nothing holds it.
  bool removePermanent(uintptr_t Begin, Mapping::Origin From);

  /// As those two, for a range and memory of the program's. The error names what is in the way.
  llvm::Error associate(HostRange Host, uintptr_t OnDevice, const Site &At);
  llvm::Error disassociate(uintptr_t Begin);

  /// Words for the lowest mapping that overlaps the range, or nothing.
  std::string describeOverlap(HostRange Host) const;
  /// Adds the largest live mappings to ErrorKind::OutOfMemory, and passes other errors on.
  llvm::Error explain(llvm::Error Failure) const;
  /// Copies the names and locations that mappings have in Code, which is about to be unloaded.
  void outlive(HostRange Code);

private:
  bool add(Mapping Value, const std::optional<Site> &At);
  llvm::Error upload(Construct &Work, Queue &Through);
  llvm::Error download(Construct &Work, Queue &Through, const Mirror &Arrived);
  llvm::Error depart(Construct &Work, Queue &Through, const Mirror &Arrived);
  llvm::Error release(const Block &Vacant, Queue &Through);

  Device &Target;
  MappingTable Table;
  LoosePointers Loose{Table};
  const std::unique_ptr<check::Checker> Checks;
};

} // namespace ferry

#endif // FERRY_MAPPING_DATAENVIRONMENT_H
