#include "libomptarget/mapping/check/Snapshot.h"

#include "libomptarget/device/Queue.h"
#include "libomptarget/mapping/Mapping.h"
#include "libomptarget/mapping/check/HostMemory.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ferry::check {
namespace {

constexpr size_t ChunkBytes = 64 << 10;

bool areZeros(std::span<const std::byte> Values) {
  return Values.front() == std::byte{0} &&
         std::memcmp(Values.data(), Values.data() + 1, Values.size() - 1) == 0;
}

uintptr_t wordOf(const std::byte &First) { return pointerAt(reinterpret_cast<uintptr_t>(&First)); }

} // namespace

// Through staging, because heap memory that moves again and again would be pinned.
llvm::Expected<std::vector<std::byte>> readDevice(Queue &Through, uintptr_t Address, size_t Size) {
  llvm::Expected<StagingBlock> Staging = Through.stage(Size);
  if (!Staging)
    return Staging.takeError();
  if (llvm::Error Err =
          Through.downloadStaged(Staging->data(), reinterpret_cast<void *>(Address), Size))
    return Err;
  if (llvm::Error Err = Through.wait())
    return Err;
  return std::vector(Staging->data(), Staging->data() + Size);
}

Snapshot::Snapshot(HostRange Host, uintptr_t Device)
    : Host(Host), Device(Device), Chunks(llvm::divideCeil(Host.size(), ChunkBytes)) {}

std::vector<HostRange> Snapshot::slices(HostRange Part) const {
  std::vector<HostRange> Slices;
  for (uintptr_t Begin = Part.Begin; Begin < Part.End; Begin = Slices.back().End)
    Slices.push_back(
        {Begin, std::min(Part.End, Begin + ChunkBytes - (Begin - Host.Begin) % ChunkBytes)});
  return Slices;
}

Snapshot::Bytes Snapshot::load(HostRange Slice) const {
  const size_t Offset = Slice.Begin - Host.Begin;
  const Bytes &Chunk = Chunks[Offset / ChunkBytes];
  if (Chunk.empty())
    return Bytes(Slice.size());
  const std::byte *First = &Chunk[Offset % ChunkBytes];
  return {First, First + Slice.size()};
}

void Snapshot::store(HostRange Slice, const Bytes &Values) {
  const size_t Offset = Slice.Begin - Host.Begin;
  Bytes &Chunk = Chunks[Offset / ChunkBytes];
  if (Chunk.empty() && areZeros(Values))
    return;
  Chunk.resize(std::min(ChunkBytes, Host.size() - llvm::alignDown(Offset, ChunkBytes)));
  std::ranges::copy(Values, &Chunk[Offset % ChunkBytes]);
}

llvm::Expected<Snapshot::Bytes> Snapshot::download(HostRange Slice, Queue &Through) const {
  return readDevice(Through, Device + (Slice.Begin - Host.Begin), Slice.size());
}

void Snapshot::takeFromHost(HostRange Part) {
  for (HostRange Slice : slices(Part))
    if (Bytes Now(Slice.size()); readHost(Slice.Begin, Now))
      store(Slice, Now);
}

llvm::Error Snapshot::takeFromDevice(Queue &Through) {
  constexpr size_t PointerBytes = sizeof(void *);
  for (HostRange Slice : slices(Host)) {
    Bytes OnDevice, OnHost(Slice.size());
    if (llvm::Error Err = download(Slice, Through).moveInto(OnDevice))
      return Err;
    readHost(Slice.Begin, OnHost);
    for (size_t At = -Slice.Begin % PointerBytes; At + PointerBytes <= Slice.size();
         At += PointerBytes)
      if (const uintptr_t Own = wordOf(OnDevice[At]), Hosts = wordOf(OnHost[At]);
          Own != 0 && Own != Hosts && useOf(Hosts) != HostUse::Unreadable)
        std::copy_n(&OnHost[At], PointerBytes, &OnDevice[At]);
    store(Slice, OnDevice);
  }
  return llvm::Error::success();
}

llvm::Expected<std::optional<Extent>> Snapshot::findStale(HostRange Part, Queue &Through) {
  std::optional<Extent> Stale;
  for (HostRange Slice : slices(Part)) {
    const Bytes Before = load(Slice);
    Bytes Now(Slice.size()), OnDevice;
    if (!readHost(Slice.Begin, Now) || Now == Before)
      continue;
    // The program may have sent the change by other means, such as omp_target_memcpy.
    if (llvm::Error Err = download(Slice, Through).moveInto(OnDevice))
      return Err;
    const auto Offset = static_cast<ptrdiff_t>(Slice.Begin - Host.Begin);
    for (ptrdiff_t At = 0; At < std::ssize(Now); ++At)
      if (Now[At] != Before[At] && Now[At] != OnDevice[At])
        Extent::grow(Stale, Offset + At, Offset + At);
    store(Slice, Now);
  }
  return Stale;
}

} // namespace ferry::check
