#include "test/level_zero/driver/Memory.h"

#include "test/level_zero/driver/Executor.h"

#include <fcntl.h>
#include <map>
#include <mutex>
#include <sys/mman.h>

namespace ferry::test::ze {
namespace {

constexpr size_t HalfBytes = ArenaBytes / 2;
constexpr size_t PageBytes = 4096;
constexpr size_t MaxHostBytes = size_t{64} << 30;
/// This much of a new block holds rubbish, so that nothing comes to rely on zeros.
constexpr size_t PoisonedBytes = 256 << 10;

struct Block {
  ze_memory_type_t Type;
  ze_device_handle_t Owner;
  size_t Size;
};

bool isInArena(uintptr_t Address) { return Address - ArenaBegin < ArenaBytes; }

size_t roundUp(size_t Size) { return (Size + PageBytes - 1) / PageBytes * PageBytes; }

struct Arena {
  Arena() {
    constexpr int Sharing = MAP_SHARED | MAP_NORESERVE, Access = PROT_READ | PROT_WRITE;
    auto *Begin = reinterpret_cast<char *>(ArenaBegin);
    require(ftruncate(File, ArenaBytes) == 0 &&
                mmap(Begin, ArenaBytes, PROT_NONE, Sharing | MAP_FIXED_NOREPLACE, File, 0) ==
                    Begin &&
                mprotect(Begin + HalfBytes, HalfBytes, Access) == 0,
            "cannot map the devices' memory");
    Engines = static_cast<char *>(mmap(nullptr, ArenaBytes, Access, Sharing, File, 0));
    require(Engines != MAP_FAILED, "cannot map the engines' view of memory");
    for (char *View : {Begin, Engines})
      madvise(View, ArenaBytes, MADV_DONTDUMP);
  }

  /// The block that holds Address, or null.
  const std::pair<const uintptr_t, Block> *find(const void *Pointer) const {
    auto Address = reinterpret_cast<uintptr_t>(Pointer);
    auto Next = Blocks.upper_bound(Address);
    if (Next == Blocks.begin())
      return nullptr;
    const auto &Nearest = *std::prev(Next);
    return Address - Nearest.first < Nearest.second.Size ? &Nearest : nullptr;
  }

  const int File = memfd_create("ze-test-driver", MFD_CLOEXEC);
  char *Engines = nullptr; ///< A second mapping, in which device memory is accessible too.
  std::mutex Lock;         ///< Guards the rest.
  std::map<uintptr_t, Block> Blocks;
  /// Of each half. An address is never used twice, so a use after free is seen.
  std::array<size_t, 2> Used{};
};

Arena &arena() {
  static auto &Only = *new Arena;
  return Only;
}

ze_result_t allocate(ze_memory_type_t Type, ze_device_handle_t Owner, const void *Extension,
                     size_t Size, size_t Alignment, void **Out) {
  require(Alignment <= PageBytes, "the alignment is not supported");
  const auto *Relaxed = static_cast<const ze_relaxed_allocation_limits_exp_desc_t *>(Extension);
  bool MayBeLarge =
      Relaxed && Relaxed->stype == ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC;
  if (IsLost)
    return ZE_RESULT_ERROR_DEVICE_LOST;
  if (Size == 0 || (Size > MaxBlockBytes && !MayBeLarge))
    return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
  *Out = allocateBlock(Type, Owner, Size);
  if (*Out)
    return ZE_RESULT_SUCCESS;
  return Owner ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY : ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
}

ze_result_t allocateDevice(ze_context_handle_t, const ze_device_mem_alloc_desc_t *Wanted,
                           size_t Size, size_t Alignment, ze_device_handle_t Device, void **Out) {
  return allocate(ZE_MEMORY_TYPE_DEVICE, Device, Wanted->pNext, Size, Alignment, Out);
}

ze_result_t allocateShared(ze_context_handle_t, const ze_device_mem_alloc_desc_t *Wanted,
                           const ze_host_mem_alloc_desc_t *, size_t Size, size_t Alignment,
                           ze_device_handle_t Device, void **Out) {
  return allocate(ZE_MEMORY_TYPE_SHARED, Device, Wanted->pNext, Size, Alignment, Out);
}

ze_result_t allocateHost(ze_context_handle_t, const ze_host_mem_alloc_desc_t *Wanted, size_t Size,
                         size_t Alignment, void **Out) {
  return allocate(ZE_MEMORY_TYPE_HOST, nullptr, Wanted->pNext, Size, Alignment, Out);
}

ze_result_t release(ze_context_handle_t, void *Address) {
  return removeBlock(Address) ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t describeBlock(ze_context_handle_t, const void *Address,
                          ze_memory_allocation_properties_t *Facts, ze_device_handle_t *Owner) {
  std::lock_guard Guard(arena().Lock);
  const auto *Found = arena().find(Address);
  Facts->type = Found ? Found->second.Type : ZE_MEMORY_TYPE_UNKNOWN;
  if (Owner)
    *Owner = Found ? Found->second.Owner : nullptr;
  return ZE_RESULT_SUCCESS;
}

ze_result_t getRange(ze_context_handle_t, const void *Address, void **Begin, size_t *Size) {
  std::lock_guard Guard(arena().Lock);
  const auto *Found = arena().find(Address);
  if (!Found)
    return ZE_RESULT_ERROR_UNKNOWN;
  *Begin = reinterpret_cast<void *>(Found->first);
  *Size = Found->second.Size;
  return ZE_RESULT_SUCCESS;
}

} // namespace

int arenaFile() { return arena().File; }

std::string Location::read(size_t Size) const {
  if (Where != Place::Executor)
    return {Address, Size};
  Reply Answer = askExecutor(Request::Read, {pack(Address), pack(Size)});
  return Answer.Error.empty() ? Answer.Fields[0] : "";
}

void Location::write(std::string_view Bytes) const {
  if (Where == Place::Executor)
    askExecutor(Request::Write, {pack(Address), std::string(Bytes)});
  else
    Bytes.copy(Address, Bytes.size());
}

Location locate(ze_device_handle_t From, const void *Address, size_t Size) {
  std::lock_guard Guard(arena().Lock);
  auto Begin = reinterpret_cast<uintptr_t>(Address);
  auto *Same = reinterpret_cast<char *>(Begin);
  const auto *Found = arena().find(Address);
  if (!Found)
    return {isInArena(Begin) ? Place::Invalid : Place::Pageable, Same};
  const Block &Holder = Found->second;
  if (Size > Holder.Size - (Begin - Found->first) ||
      (Holder.Owner && !From->reaches(*Holder.Owner)))
    return {Place::Invalid, Same};
  if (!isInArena(Begin))
    return {Place::Executor, Same};
  return {Holder.Owner ? Place::Device : Place::Host, arena().Engines + (Begin - ArenaBegin)};
}

void *allocateBlock(ze_memory_type_t Type, ze_device_handle_t Owner, size_t Size) {
  Arena &Memory = arena();
  std::lock_guard Guard(Memory.Lock);
  size_t Half = Type != ZE_MEMORY_TYPE_DEVICE;
  size_t Room = Owner ? Owner->memoryBytes() - Owner->BytesInUse : MaxHostBytes;
  if (Size > Room || Memory.Used[Half] + Size + 2 * PageBytes > HalfBytes)
    return nullptr;
  size_t Offset = Half * HalfBytes + Memory.Used[Half] + PageBytes;
  Memory.Used[Half] += PageBytes + roundUp(Size);
  if (Owner)
    Owner->BytesInUse += Size;
  std::memset(Memory.Engines + Offset, 0xcd, std::min(Size, PoisonedBytes));
  Memory.Blocks[ArenaBegin + Offset] = {Type, Owner, Size};
  return reinterpret_cast<void *>(ArenaBegin + Offset);
}

void addVariable(ze_device_handle_t Owner, void *Address, size_t Size) {
  std::lock_guard Guard(arena().Lock);
  arena().Blocks[reinterpret_cast<uintptr_t>(Address)] = {ZE_MEMORY_TYPE_DEVICE, Owner, Size};
}

bool removeBlock(void *Address) {
  std::lock_guard Guard(arena().Lock);
  auto Entry = arena().Blocks.extract(reinterpret_cast<uintptr_t>(Address));
  if (Entry && isInArena(Entry.key())) {
    const Block &Gone = Entry.mapped();
    if (Gone.Owner)
      Gone.Owner->BytesInUse -= Gone.Size;
    fallocate(arena().File, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, Entry.key() - ArenaBegin,
              roundUp(Gone.Size));
  }
  return !Entry.empty();
}

void addMemory(ze_dditable_t &Tables) {
  ZE_ENTRY(Mem, AllocDevice, allocateDevice);
  ZE_ENTRY(Mem, AllocShared, allocateShared);
  ZE_ENTRY(Mem, AllocHost, allocateHost);
  ZE_ENTRY(Mem, Free, release);
  ZE_ENTRY(Mem, GetAllocProperties, describeBlock);
  ZE_ENTRY(Mem, GetAddressRange, getRange);
}

} // namespace ferry::test::ze
