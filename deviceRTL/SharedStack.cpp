#include "deviceRTL/SharedStack.h"

#include "deviceRTL/Context.h"
#include "deviceRTL/Malloc.h"

using namespace ferry;

namespace {

constexpr size_t Alignment = abi::SharedStackAlignment;
constexpr size_t Capacity = abi::SharedStackBytes;

size_t padded(size_t Bytes) { return (Bytes + Alignment - 1) & ~(Alignment - 1); }

} // namespace

struct SharedStack {
  alignas(Alignment) char Bytes[Capacity];
  uint32_t Used;
};

extern "C" {

FERRY_SHARED SharedStack __ferry_shared_stack;

void __ferry_reset_shared_stack() { arch::shared(__ferry_shared_stack).Used = 0; }

/// Null if there is no room.
static void *push(size_t Bytes) {
  SharedStack &Stack = arch::shared(__ferry_shared_stack);
  if (padded(Bytes) >= Capacity - Stack.Used)
    return nullptr;
  Stack.Used += padded(Bytes);
  return Stack.Bytes + Stack.Used - padded(Bytes);
}

/// False if Address lies elsewhere. A function drops its locals in any order, but all of them as it
/// returns.
static bool pop(void *Address, size_t Bytes) {
  SharedStack &Stack = arch::shared(__ferry_shared_stack);
  if (reinterpret_cast<uintptr_t>(Address) - reinterpret_cast<uintptr_t>(Stack.Bytes) >= Capacity)
    return false;
  Stack.Used -= padded(Bytes);
  return true;
}

[[gnu::noinline]] void *__ferry_push_shared(size_t Bytes) {
  if (void *Address = push(Bytes))
    return Address;
  if (void *Address = arch::driverAllocate(Bytes))
    return Address;
  fail("no device memory for the locals that deeply nested calls share with parallel regions; "
       "allocate them with malloc, or use fewer teams");
}

[[gnu::noinline]] void __ferry_pop_shared(void *Address, size_t Bytes) {
  if (!pop(Address, Bytes))
    arch::driverRelease(Address);
}

/// A local of a function that any thread may call. Private is room for it on the thread's stack.
void *__ferry_place_local(void *Private, size_t Bytes, size_t) {
  return context().canFork() ? __ferry_push_shared(Bytes) : Private;
}

void __ferry_drop_local(void *Address, size_t Bytes) {
  if (context().canFork())
    __ferry_pop_shared(Address, Bytes);
}

// The same with the device heap behind the stack, which a program that has no need of it is spared.
void *__ferry_place_large_local(void *Private, size_t Bytes, size_t Wanted) {
  if (!context().canFork())
    return Private;
  void *Address = Wanted <= Alignment ? push(Bytes) : nullptr;
  return Address ? Address : __ferry_allocate_variable(Bytes, Wanted);
}

void __ferry_drop_large_local(void *Address, size_t Bytes) {
  if (context().canFork() && !pop(Address, Bytes))
    __ferry_free(Address);
}

} // extern "C"
