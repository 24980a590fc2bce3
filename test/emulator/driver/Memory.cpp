#include "test/emulator/driver/Memory.h"

#include "test/emulator/driver/Fibers.h"
#include "test/emulator/driver/Launch.h"

#include <bit>
#include <span>
#include <sstream>

namespace ferry::emulator {
namespace {

/// Addresses as the kernel has them, which for device memory are tagged.
struct Window {
  uint64_t Begin = 0;
  uint64_t Bytes = 0;

  Window() = default;
  Window(const void *Begin, uint64_t Bytes)
      : Begin(reinterpret_cast<uint64_t>(Begin)), Bytes(Bytes) {}
  explicit Window(Range Memory) : Window(Memory.Begin, Memory.Bytes) {}

  bool holds(uint64_t Address, uint64_t Size) const {
    return Address - Begin < Bytes && Size <= Bytes - (Address - Begin);
  }
};

// Guarded by the machine's lock.
std::array<Window, 12> Recent;
size_t Oldest;
std::array<Window, 2> OfLaunch;
const Contents *Running;

Window findWindow(uint64_t Address, uint64_t Size) {
  for (const Window &Each : OfLaunch)
    if (Each.holds(Address, Size))
      return Each;
  for (const Global &Each : std::span(Running->Globals, Running->GlobalCount))
    if (Window(Each.Memory).holds(Address, Size))
      return Window(Each.Memory);
  if (fake::deviceBytes(Address, Size)) {
    const auto &[Begin, Found] = *std::prev(fake::machine().Blocks.upper_bound(Address));
    return {reinterpret_cast<void *>(Begin), Found.Size};
  }
  for (const auto &[Pages, Bytes] : fake::machine().Registered)
    if (Window(Pages, Bytes).holds(Address, Size))
      return {Pages, Bytes};
  constexpr uint64_t FirstPage = 4096;
  if (fake::isListed("FAKE_CUDA_PAGEABLE", fake::Current->Index))
    return {reinterpret_cast<void *>(FirstPage), fake::DeviceTag - FirstPage};
  return {};
}

[[noreturn, gnu::cold]] void refuse(CUresult Code, const char *What, uint64_t Address,
                                    uint64_t Bytes) {
  std::ostringstream Text;
  Text << What << " of " << Bytes << " bytes at 0x" << std::hex << Address;
  fault(Code, Text.str());
}

void checkRange(uint64_t Address, uint64_t Bytes) {
  if (std::ranges::any_of(Recent, [&](const Window &Each) { return Each.holds(Address, Bytes); }))
    return;
  const Window Found = findWindow(Address, Bytes);
  if (!Found.holds(Address, Bytes))
    refuse(CUDA_ERROR_ILLEGAL_ADDRESS, "illegal access", Address, Bytes);
  Recent[Oldest++ % Recent.size()] = Found;
}

} // namespace

void beginAccesses(const Contents &Module, Range Argument, uint64_t DynamicSharedBytes) {
  Running = &Module;
  OfLaunch = {Window(Argument), Window(emulated_dynamic_shared, DynamicSharedBytes)};
  Recent = {};
  Oldest = 0;
}

bool emulated_is_on_stack(const void *Address) {
  static const Window Stack(Fiber::stack());
  return Stack.holds(reinterpret_cast<uint64_t>(Address), 1);
}

void *emulated_access(uint64_t Address, uint64_t Bytes, uint64_t Alignment, Access Kind) {
  if (!Bytes)
    return nullptr;
  if (Address & (std::min(Alignment, std::bit_floor(Bytes)) - 1))
    refuse(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access", Address, Bytes);
  if (!emulated_is_on_stack(reinterpret_cast<void *>(Address)))
    checkRange(Address, Bytes);
  else if (Kind == Access::Update)
    refuse(CUDA_ERROR_INVALID_ADDRESS_SPACE, "atomic update on the stack", Address, Bytes);
  if (Kind != Access::Plain)
    mayYield();
  return reinterpret_cast<void *>(Address & ~fake::DeviceTag);
}

} // namespace ferry::emulator
