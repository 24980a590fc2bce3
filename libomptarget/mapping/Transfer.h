/// \file
/// The bytes that one construct moves in one direction, and their merging into few copies.
#ifndef FERRY_MAPPING_TRANSFER_H
#define FERRY_MAPPING_TRANSFER_H

#include "libomptarget/device/CopyTracer.h"
#include "libomptarget/mapping/Mapping.h"

#include "llvm/Support/Error.h"

#include <span>
#include <vector>

namespace ferry {

/// A range of one mapping.
struct Piece {
  uintptr_t Device;
  uintptr_t Host;
  size_t Size;
  const Mapping *Entry; ///< Only for planning, under the table's lock.
  const void *Storage;  ///< Tells allocations apart: one copy cannot span two.
  /// Whether a copy may run on over the bytes around the piece.
  bool HasFreeMargins;

  uintptr_t end() const { return Device + Size; }
};

/// An attached pointer, and the value that it must have on the receiving side.
struct Patch {
  uintptr_t Device;
  uintptr_t Value;
};

/// A range of device memory that moves in one copy, or if it is very long in a few.
struct Run {
  uintptr_t Begin;
  uintptr_t End;
  std::span<const Piece> Pieces;
  std::span<const Patch> Patches;

  /// Whether the run is one range of host memory as it stands.
  bool isDirect() const { return Pieces.size() == 1 && Patches.empty(); }
};

/// Host memory that stands for the device's bytes from Device on.
struct Mirror {
  uintptr_t Device = 0;
  std::span<std::byte> Bytes;

  uintptr_t end() const { return Device + Bytes.size(); }
};

struct Transfer {
  std::vector<Piece> Pieces;
  std::vector<Patch> Patches;
  std::vector<Run> Runs;   ///< Made by merge.
  std::vector<Move> Moves; ///< Only while tracing, until they have been reported.

  bool empty() const { return Pieces.empty(); }
  void clear();
  /// Sorts the pieces and patches, and groups them into runs.
  void merge();
};

/// Fills the part of Into that the run covers, from the host's items.
void gather(const Run &From, const Mirror &Into);

/// These copy all runs, and return when the data has arrived. Runs inside Arrived are on the host
/// already and are taken from there.
llvm::Error sendToDevice(const Transfer &Work, Queue &Through);
llvm::Error fetchToHost(const Transfer &Work, Queue &Through, const Mirror &Arrived = {});

} // namespace ferry

#endif // FERRY_MAPPING_TRANSFER_H
