/// \file
/// The name that Clang and flang give a target region's kernel:
/// __omp_offloading_<device>_<file>_<function>_l<line>[_<count>].
#ifndef FERRY_ABI_KERNELNAME_H
#define FERRY_ABI_KERNELNAME_H

#include "abi/KernelAbi.h"

#include <charconv>
#include <optional>
#include <string_view>

namespace ferry::abi {

inline constexpr std::string_view KernelPrefix = "__omp_offloading_";

struct KernelName {
  std::string_view Function; ///< The symbol of the function that holds the region.
  unsigned Line = 0;
};

/// The kernel whose twin Symbol is, or Symbol.
inline std::string_view originalKernel(std::string_view Symbol) {
  for (const std::string_view Suffix : TwinSuffixes)
    if (Symbol.ends_with(Suffix))
      Symbol.remove_suffix(Suffix.size());
  return Symbol;
}

/// Empty if Symbol is not of that form.
inline std::optional<KernelName> readKernelName(std::string_view Symbol) {
  constexpr size_t None = std::string_view::npos;
  const size_t File = Symbol.find('_', KernelPrefix.size());
  const size_t Function = File == None ? None : Symbol.find('_', File + 1);
  const size_t Line = Symbol.rfind("_l");
  if (!Symbol.starts_with(KernelPrefix) || Line == None || Function >= Line)
    return std::nullopt;
  KernelName Name{Symbol.substr(Function + 1, Line - Function - 1)};
  std::from_chars(Symbol.begin() + Line + 2, Symbol.end(), Name.Line);
  return Name;
}

} // namespace ferry::abi

#endif // FERRY_ABI_KERNELNAME_H
