/// \file
/// Sizes as users write them in settings, which the host library and the plugins both read.
#ifndef FERRY_BASE_BYTECOUNT_H
#define FERRY_BASE_BYTECOUNT_H

#include <cctype>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>

namespace ferry {

/// K, KB and KiB all mean 1024, as they do in OMP_STACKSIZE. Case does not matter.
inline std::optional<uint64_t> parseByteCount(std::string_view Text) {
  Text.remove_prefix(Text.starts_with('+') ? 1 : 0);
  uint64_t Value = 0;
  const auto [DigitsEnd, Error] = std::from_chars(Text.begin(), Text.end(), Value);
  if (Error != std::errc())
    return std::nullopt;
  std::string Unit;
  for (const unsigned char Letter : std::string_view(DigitsEnd, Text.end()))
    if (!Unit.empty() || !std::isspace(Letter))
      Unit += static_cast<char>(std::tolower(Letter));
  if (Unit.empty() || Unit == "b")
    return Value;

  const size_t Prefix = std::string_view("kmgt").find(Unit.front());
  Unit.erase(0, 1);
  if (Prefix == std::string_view::npos || !(Unit.empty() || Unit == "b" || Unit == "ib"))
    return std::nullopt;
  const size_t Shift = 10 * (Prefix + 1);
  if (Value > UINT64_MAX >> Shift)
    return std::nullopt;
  return Value << Shift;
}

} // namespace ferry

#endif // FERRY_BASE_BYTECOUNT_H
