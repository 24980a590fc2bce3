#include "base/PtxView.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace ferry {
namespace {

constexpr std::string_view Blanks = " \t\r";

void skip(std::string_view &Text, std::string_view Characters) {
  Text.remove_prefix(std::min(Text.find_first_not_of(Characters), Text.size()));
}

std::string_view takeUntil(std::string_view &Text, std::string_view Ends) {
  std::string_view Taken = Text.substr(0, Text.find_first_of(Ends));
  Text.remove_prefix(Taken.size());
  return Taken;
}

std::string_view takeWord(std::string_view &Line) {
  skip(Line, Blanks);
  return takeUntil(Line, " \t\r,;=[(");
}

/// 0 if Text does not start with a decimal number.
uint64_t takeNumber(std::string_view &Text) {
  uint64_t Value = 0;
  Text.remove_prefix(std::from_chars(Text.begin(), Text.end(), Value).ptr - Text.begin());
  return Value;
}

bool takePrefix(std::string_view &Text, std::string_view Prefix) {
  if (!Text.starts_with(Prefix))
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

/// The next line that is neither blank nor a comment; empty at the end.
std::string_view takeLine(std::string_view &Text) {
  while (!Text.empty()) {
    skip(Text, " \t\r\n");
    std::string_view Line = Text.substr(0, Text.find('\n'));
    Text.remove_prefix(Line.size());
    if (!Line.starts_with("//"))
      return Line;
  }
  return {};
}

/// Line is what follows the state space, as in ".align 4 .b8 Table[12] = {2, 0};".
PtxView::Variable readVariable(std::string_view Line) {
  constexpr size_t MostElements = size_t{1} << 48, LargestElement = 16;
  std::string_view Type = takeWord(Line);
  if (Type == ".align") {
    takeWord(Line);
    Type = takeWord(Line);
  }
  skip(Type, ".busf");
  PtxView::Variable Found = {.Name = takeWord(Line),
                             .ElementBytes = std::min(takeNumber(Type) / 8, LargestElement)};
  size_t Elements = takePrefix(Line, "[") ? std::min(takeNumber(Line), MostElements) : 1;
  Found.Bytes = Elements * Found.ElementBytes;
  takeUntil(Line, "=");
  takePrefix(Line, "=");
  Found.Initializer = Line;
  return Found;
}

} // namespace

std::string PtxView::Variable::initialValue() const {
  std::string Value(Bytes, '\0');
  std::string_view Rest = Initializer;
  for (size_t Offset = 0; Offset < Bytes && !Rest.empty(); Offset += ElementBytes) {
    skip(Rest, " \t{");
    uint64_t Element = takePrefix(Rest, "-") ? -takeNumber(Rest) : takeNumber(Rest);
    std::memcpy(&Value[Offset], &Element, std::min(ElementBytes, sizeof(Element)));
    takeUntil(Rest, ",");
    takePrefix(Rest, ",");
  }
  return Value;
}

std::optional<PtxView> PtxView::open(std::string_view Image) {
  PtxView View;
  View.Image = Image;
  std::string_view Rest = Image;
  std::string_view First = takeLine(Rest);
  std::string_view Second = takeLine(Rest);
  if (takeWord(First) != ".version" || takeWord(Second) != ".target")
    return std::nullopt;
  std::string_view Number = takeWord(First);
  uint64_t Major = takeNumber(Number);
  View.Suffix = takeWord(Second);
  if (!takePrefix(Number, ".") || !takePrefix(View.Suffix, "sm_"))
    return std::nullopt;
  View.Version = static_cast<uint16_t>(10 * Major + takeNumber(Number));
  View.Sm = static_cast<uint16_t>(takeNumber(View.Suffix));
  return View;
}

PtxView::Declarations PtxView::declarations() const {
  Declarations Found;
  for (std::string_view Rest = text(); !Rest.empty();) {
    std::string_view Line = takeLine(Rest);
    if (!Line.starts_with('.'))
      continue;
    std::string_view Kind = takeWord(Line);
    if (Kind == ".visible" || Kind == ".weak" || Kind == ".common")
      Kind = takeWord(Line);
    if (Kind == ".global" || Kind == ".const")
      Found.Variables.push_back(readVariable(Line));
    else if (Kind == ".entry")
      Found.Kernels.push_back(takeWord(Line));
  }
  return Found;
}

} // namespace ferry
