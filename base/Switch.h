/// \file
/// The words for on and off that settings take.
#ifndef FERRY_BASE_SWITCH_H
#define FERRY_BASE_SWITCH_H

#include <optional>
#include <string_view>

namespace ferry {

/// Word is in lower case, without spaces around it. Empty if it means neither on nor off.
inline std::optional<bool> parseSwitchWord(std::string_view Word) {
  for (const char *On : {"1", "t", "true", ".true.", "on", "y", "yes"})
    if (Word == On)
      return true;
  for (const char *Off : {"0", "f", "false", ".false.", "off", "n", "no"})
    if (Word == Off)
      return false;
  return std::nullopt;
}

} // namespace ferry

#endif // FERRY_BASE_SWITCH_H
