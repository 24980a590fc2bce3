#include "base/PtxView.h"

#include "base/PtxScanner.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace ferry {
namespace {

void skip(std::string_view &Text, std::string_view Characters) {
  Text.remove_prefix(std::min(Text.find_first_not_of(Characters), Text.size()));
}

std::string_view takeUntil(std::string_view &Text, std::string_view Ends) {
  std::string_view Taken = Text.substr(0, Text.find_first_of(Ends));
  Text.remove_prefix(Taken.size());
  return Taken;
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

/// The operands of the next line that is neither blank nor a comment, if it holds Directive.
std::string_view takeDirective(PtxScanner &Lines, std::string_view Directive) {
  while (const std::optional<PtxLine> Line = Lines.next())
    if (!Line->Word.empty())
      return Line->Word == Directive ? Line->Operands : "";
  return "";
}

/// Line is what follows the state space, as in ".align 4 .b8 Table[12] = {2, 0};".
PtxView::Variable readVariable(std::string_view Line) {
  constexpr size_t MostElements = size_t{1} << 48, LargestElement = 16;
  std::string_view Type = takePtxWord(Line);
  if (Type == ".align") {
    takePtxWord(Line);
    Type = takePtxWord(Line);
  }
  skip(Type, ".busf");
  PtxView::Variable Found = {.Name = takePtxWord(Line),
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
  PtxScanner Lines(Image);
  std::string_view Number = takeDirective(Lines, ".version");
  uint64_t Major = takeNumber(Number);
  std::string_view Target = takeDirective(Lines, ".target");
  View.Suffix = takePtxWord(Target);
  View.IsForDebugging = Target.find("debug") != std::string_view::npos;
  if (!takePrefix(Number, ".") || !takePrefix(View.Suffix, "sm_"))
    return std::nullopt;
  View.Version = static_cast<uint16_t>(10 * Major + takeNumber(Number));
  View.Sm = static_cast<uint16_t>(takeNumber(View.Suffix));
  return View;
}

PtxView::Declarations PtxView::declarations() const {
  Declarations Found;
  PtxScanner Lines(text());
  while (const std::optional<PtxLine> Line = Lines.next())
    if (Line->Word == ".global" || Line->Word == ".const")
      Found.Variables.push_back(readVariable(Line->Operands));
    else if (Line->Word == ".entry")
      Found.Kernels.push_back(Line->Function);
  return Found;
}

} // namespace ferry
