#include "libomptarget/mapping/Recycler.h"

#include <algorithm>
#include <sys/mman.h>

namespace ferry {
namespace {

constexpr size_t PageBytes = 4 << 10;
constexpr size_t HugePageBytes = 2 << 20;
constexpr size_t MaxSmallChunkBytes = 256 << 10;
/// A huge page is resident at once, so it has to be a modest share of the whole.
constexpr size_t HugeThresholdBytes = 3 * HugePageBytes;

std::align_val_t alignmentFor(size_t Bytes) {
  return std::align_val_t{Bytes == HugePageBytes ? HugePageBytes : PageBytes};
}

} // namespace

PageChunks::~PageChunks() {
  for (std::span<std::byte> Chunk : Chunks)
    ::operator delete(Chunk.data(), alignmentFor(Chunk.size()));
}

std::span<std::byte> PageChunks::grow() {
  size_t Bytes = Total >= HugeThresholdBytes ? HugePageBytes
                                             : std::clamp(Total, PageBytes, MaxSmallChunkBytes);
  Total += Bytes;
  auto *Begin = static_cast<std::byte *>(::operator new(Bytes, alignmentFor(Bytes)));
  if (Bytes == HugePageBytes)
    madvise(Begin, Bytes, MADV_HUGEPAGE); // Only a hint: small pages work too.
  return Chunks.emplace_back(Begin, Bytes);
}

} // namespace ferry
