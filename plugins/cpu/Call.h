/// \file
/// Calls to functions whose parameters are known only at run time.
#ifndef FERRY_PLUGINS_CPU_CALL_H
#define FERRY_PLUGINS_CPU_CALL_H

#include <algorithm>
#include <array>
#include <cstdint>
#include <ffi.h>
#include <span>
#include <tuple>
#include <vector>

namespace ferry::plugins::cpu {

using AnyFunction = void (*)();

/// Clang passes everything to kernels and outlined regions as integers or pointers of one word.
inline void callWithWords(AnyFunction Callee, std::span<uint64_t> Words) {
  // A callee does not see arguments beyond its own, and libffi takes longer than a short team does.
  if (std::array<uint64_t, 16> Padded{}; Words.size() <= Padded.size()) {
    std::ranges::copy(Words, Padded.begin());
    return std::apply(
        [&](auto... Each) { reinterpret_cast<void (*)(decltype(Each)...)>(Callee)(Each...); },
        Padded);
  }
  std::vector<ffi_type *> Types(Words.size(), &ffi_type_uint64);
  std::vector<void *> Values;
  Values.reserve(Words.size());
  for (uint64_t &Word : Words)
    Values.push_back(&Word);
  ffi_cif Interface;
  ffi_prep_cif(&Interface, FFI_DEFAULT_ABI, Words.size(), &ffi_type_void, Types.data());
  ffi_call(&Interface, Callee, nullptr, Values.data());
}

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_CALL_H
