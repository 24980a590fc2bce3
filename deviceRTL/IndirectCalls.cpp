/// \file
/// Addresses that the host took: of functions, and of the slots of virtual tables. An address that
/// the table lacks was taken on the device.
#include "abi/KernelAbi.h"
#include "deviceRTL/Context.h"

using namespace ferry;

extern "C" {
[[gnu::weak]] abi::FunctionTable __ferry_functions;
}

namespace {

abi::FunctionTable::Entry *findEntry(const void *Host) {
  auto Address = reinterpret_cast<uintptr_t>(Host);
  for (uint64_t Low = 0, High = __ferry_functions.Count; Low < High;) {
    uint64_t Middle = (Low + High) / 2;
    abi::FunctionTable::Entry &Entry = __ferry_functions.Entries[Middle];
    if (Entry.Host == Address)
      return &Entry;
    if (Entry.Host < Address)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return nullptr;
}

} // namespace

extern "C" {

// These two stay calls, so that the pass plugin can drop them (compiler/lower/IndirectCalls.h).

[[gnu::noinline, gnu::pure]] void *__ferry_find_function(void *Function) {
  abi::FunctionTable::Entry *Entry = findEntry(Function);
  return Entry ? Entry->Device : Function;
}

[[gnu::noinline, gnu::pure]] void **__ferry_find_slot(void **Slot) {
  abi::FunctionTable::Entry *Entry = findEntry(static_cast<void *>(Slot));
  return Entry ? &Entry->Device : Slot;
}

void *__ferry_device_function(void *Function) {
  if (!Function)
    fail("a call went through a null pointer, or to a virtual function of a host object that has "
         "no device code; put the function in 'declare target'");
  return __ferry_find_function(Function);
}

} // extern "C"
