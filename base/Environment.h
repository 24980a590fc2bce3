/// \file
/// How a plugin reads a setting. It passes over a bad value in silence: the host library, whose
/// table lists every setting, gives the one warning.
#ifndef FERRY_BASE_ENVIRONMENT_H
#define FERRY_BASE_ENVIRONMENT_H

#include <algorithm>
#include <cstdlib>
#include <string>

namespace ferry {

/// As it is. Empty if it is unset, or the process has gained privileges.
inline std::string variable(const char *Name) {
  const char *Value = secure_getenv(Name);
  return Value ? Value : "";
}

/// Without the spaces and quotes around it, as the host library reads settings.
inline std::string settingText(const char *Name) {
  std::string Text = variable(Name);
  auto Trim = [&] {
    Text.erase(0, Text.find_first_not_of(" \t\r\n"));
    Text.erase(Text.find_last_not_of(" \t\r\n") + 1);
  };
  Trim();
  if (Text.size() >= 2 && Text.front() == Text.back() && (Text[0] == '"' || Text[0] == '\''))
    Text = Text.substr(1, Text.size() - 2);
  Trim();
  return Text;
}

/// The same in lower case.
inline std::string settingWord(const char *Name) {
  std::string Word = settingText(Name);
  std::ranges::transform(Word, Word.begin(),
                         [](char C) -> char { return C >= 'A' && C <= 'Z' ? C - 'A' + 'a' : C; });
  return Word;
}

} // namespace ferry

#endif // FERRY_BASE_ENVIRONMENT_H
