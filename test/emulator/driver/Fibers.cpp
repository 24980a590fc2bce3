#include "test/emulator/driver/Fibers.h"

#include <array>
#include <cstring>

namespace ferry::emulator {
namespace {

constexpr size_t StackBytes = size_t{4} << 20;
alignas(4096) char Stack[StackBytes];
char *const Top = Stack + StackBytes;

char *SchedulerPointer;
char *FiberPointer; ///< Top, once the fiber has nothing more to keep.

/// Keeps the registers that a call must preserve on the current stack, and takes them from To.
extern "C" void switchStacks(char **From, char *To);
asm(R"(
  .text
  .local switchStacks
switchStacks:
  .irp Register, rbp, rbx, r12, r13, r14, r15
  push %\Register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp Register, r15, r14, r13, r12, rbx, rbp
  pop %\Register
  .endr
  ret
)");

} // namespace

void Fiber::prepare(void (*Body)()) {
  // Six registers, where switchStacks returns to, and where Body would.
  const std::array<void (*)(), 8> Frame{nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, Body};
  Saved.resize(sizeof Frame);
  std::memcpy(Saved.data(), static_cast<const void *>(Frame.data()), sizeof Frame);
}

void Fiber::resume() {
  std::memcpy(Top - Saved.size(), Saved.data(), Saved.size());
  switchStacks(&SchedulerPointer, Top - Saved.size());
  Saved.assign(FiberPointer, Top);
}

void Fiber::suspend() { switchStacks(&FiberPointer, SchedulerPointer); }

void Fiber::abandon() {
  char *Unused = nullptr;
  FiberPointer = Top;
  switchStacks(&Unused, SchedulerPointer);
  __builtin_unreachable();
}

Range Fiber::stack() { return {Stack, StackBytes}; }

} // namespace ferry::emulator
