/// \file
/// Walks the instructions of a SPIR-V module.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_SPIRVWORDS_H
#define FERRY_PLUGINS_LEVEL_ZERO_SPIRVWORDS_H

#include "base/ElfView.h"

#include <cstdint>
#include <span>

namespace ferry::plugins::ze {

/// Calls Visit(Opcode, Operands) for each instruction. Returns false if the module is malformed.
/// Module may have any alignment.
template <typename Function> bool forEachInstruction(std::string_view Module, Function Visit) {
  constexpr uint32_t Magic = 0x07230203;
  constexpr size_t HeaderWords = 5;
  const std::vector<uint32_t> Words = ElfView::records<uint32_t>(Module);
  if (Words.size() < HeaderWords || Words[0] != Magic)
    return false;
  for (auto Rest = std::span(Words).subspan(HeaderWords); !Rest.empty();) {
    uint32_t Length = Rest[0] >> 16;
    if (Length == 0 || Length > Rest.size())
      return false;
    Visit(Rest[0] & 0xffff, Rest.subspan(1, Length - 1));
    Rest = Rest.subspan(Length);
  }
  return true;
}

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_SPIRVWORDS_H
