/// \file
/// What the host's side of a mapping held when it was last copied, in either direction.
#ifndef FERRY_MAPPING_CHECK_SNAPSHOT_H
#define FERRY_MAPPING_CHECK_SNAPSHOT_H

#include "libomptarget/device/HostRange.h"
#include "libomptarget/mapping/check/Pattern.h"

#include <vector>

namespace ferry::check {

/// Not thread-safe. Starts as zeros, which take no memory, so neither does an array that only the
/// device uses. Each Part lies within the mapping, and what the host cannot read is passed over.
class Snapshot {
public:
  Snapshot(HostRange Host, uintptr_t Device);

  void takeFromHost(HostRange Part);
  /// For a variable that each side has initialised for itself, with addresses of its own.
  llvm::Error takeFromDevice(Queue &Through);

  /// The bytes that the host has changed, to values that the device lacks, by their offsets in the
  /// mapping. Takes the part anew, so each change is found once.
  llvm::Expected<std::optional<Extent>> findStale(HostRange Part, Queue &Through);

private:
  using Bytes = std::vector<std::byte>;

  /// Cuts Part where chunks end.
  std::vector<HostRange> slices(HostRange Part) const;
  Bytes load(HostRange Slice) const;
  void store(HostRange Slice, const Bytes &Values);
  llvm::Expected<Bytes> download(HostRange Slice, Queue &Through) const;

  HostRange Host;
  uintptr_t Device;
  std::vector<Bytes> Chunks; ///< An empty one stands for zeros.
};

/// A copy of device memory, which has arrived on return.
llvm::Expected<std::vector<std::byte>> readDevice(Queue &Through, uintptr_t Address, size_t Size);

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_SNAPSHOT_H
