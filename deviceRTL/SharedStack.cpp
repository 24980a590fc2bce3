#include "deviceRTL/SharedStack.h"

#include "deviceRTL/Context.h"

using namespace ferry;

namespace {

constexpr size_t Alignment = 16;
constexpr size_t Capacity = 2048;

size_t padded(size_t Bytes) { return (Bytes + Alignment - 1) & ~(Alignment - 1); }

} // namespace

struct SharedStack {
  alignas(Alignment) char Bytes[Capacity];
  uint32_t Used;
};

extern "C" {

FERRY_SHARED SharedStack __ferry_shared_stack;

void __ferry_reset_shared_stack() { arch::shared(__ferry_shared_stack).Used = 0; }

[[gnu::noinline]] void *__ferry_push_shared(size_t Bytes) {
  SharedStack &Stack = arch::shared(__ferry_shared_stack);
  if (padded(Bytes) < Capacity - Stack.Used) {
    void *Address = Stack.Bytes + Stack.Used;
    Stack.Used += padded(Bytes);
    return Address;
  }
  if (void *Address = arch::driverAllocate(Bytes))
    return Address;
  fail("no device memory for a function's local that a parallel region shares; make it "
       "smaller, allocate it with malloc, or use fewer teams");
}

[[gnu::noinline]] void __ferry_pop_shared(void *Address, size_t Bytes) {
  SharedStack &Stack = arch::shared(__ferry_shared_stack);
  if (reinterpret_cast<uintptr_t>(Address) - reinterpret_cast<uintptr_t>(Stack.Bytes) >= Capacity)
    return arch::driverRelease(Address);
  // A function drops its locals in any order, but all of them as it returns.
  Stack.Used -= padded(Bytes);
}

/// A local of a function that any thread may call. Private is room for it on the thread's stack.
void *__ferry_place_local(void *Private, size_t Bytes) {
  return context().canFork() ? __ferry_push_shared(Bytes) : Private;
}

void __ferry_drop_local(void *Address, size_t Bytes) {
  if (context().canFork())
    __ferry_pop_shared(Address, Bytes);
}

} // extern "C"
