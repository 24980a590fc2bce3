/// \file
/// Calls through a function's address that was taken on the host.
#include "common/KernelAbi.h"

using namespace ferry;

extern "C" {

[[gnu::weak]] abi::FunctionTable __ferry_functions;

/// An address that the table lacks was taken on the device.
void *__ferry_device_function(void *Function) {
  auto Address = reinterpret_cast<uintptr_t>(Function);
  for (uint64_t Low = 0, High = __ferry_functions.Count; Low < High;) {
    uint64_t Middle = (Low + High) / 2;
    const abi::FunctionTable::Entry &Entry = __ferry_functions.Entries[Middle];
    if (Entry.Host == Address)
      return Entry.Device;
    if (Entry.Host < Address)
      Low = Middle + 1;
    else
      High = Middle;
  }
  return Function;
}

} // extern "C"
