/// \file
/// What FERRY_CHECK knows of one mapping, and the findings that concern it alone.
#ifndef FERRY_MAPPING_CHECK_WATCHED_H
#define FERRY_MAPPING_CHECK_WATCHED_H

#include "libomptarget/mapping/Plan.h"
#include "libomptarget/mapping/check/Entries.h"
#include "libomptarget/mapping/check/Snapshot.h"

namespace ferry::check {

/// Not thread-safe. Borrows nothing from the mapping, or from the library that made it.
class Watched {
public:
  /// Entry is a declared variable, or is alone in its block. No two get the same Seed.
  Watched(const Mapping &Entry, uint64_t Seed);

  HostRange host() const { return {Entry.Begin, Entry.End}; }
  uintptr_t device() const { return Entry.Device; }
  /// The device's range, with the margins.
  uintptr_t blockBegin() const { return Storage.Address; }
  uintptr_t blockEnd() const { return Storage.Address + Storage.Size; }
  bool isPrivate() const { return Entry.From == Mapping::Origin::Private; }
  std::string describe() const;
  std::string name() const;

  /// For new memory, before anything is sent to it.
  llvm::Error prepare(Queue &Through, bool IsSentWhole);
  void didCopy(const Piece &Moved);

  /// Fails if anything has written beside the data. Culprit is the subject of that sentence.
  llvm::Error checkMargins(Queue &Through, const char *Culprit = "an earlier region or copy") const;
  /// These warn, at the construct's site. Arrived has just been copied to the host.
  void checkWritten(const Construct &Work, const Piece &Arrived, int32_t DeviceNumber) const;
  llvm::Error checkFresh(const Construct &Work, HostRange Part, Queue &Through);

  OpenEntries Entries;
  /// The latest construct that asked for a copy back and got none, if nothing was fetched since.
  std::optional<Site> Withheld;
  bool HoldsOnlyNumbers = false;

private:
  struct Margin {
    uintptr_t Device;
    size_t Size;
    const char *Side;
  };
  std::vector<Margin> margins(const Queue &Through) const;

  Mapping Entry; ///< Its Storage is null.
  Block Storage;
  uint64_t Seed;
  Snapshot Copied;
  bool HasSnapshot = false;
  bool MayBeUnwritten = false;
};

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_WATCHED_H
