#include "base/PtxScanner.h"

#include <algorithm>

namespace ferry {
namespace {

constexpr std::string_view Blanks = " \t\r";

void skipBlanks(std::string_view &Text) {
  Text.remove_prefix(std::min(Text.find_first_not_of(Blanks), Text.size()));
}

bool isOneOf(std::string_view Word, std::initializer_list<std::string_view> Words) {
  return std::ranges::find(Words, Word) != Words.end();
}

/// Operands follows ".entry" or ".func", and may start with a result in parentheses.
std::string_view functionName(std::string_view Operands) {
  if (Operands.starts_with('('))
    Operands.remove_prefix(std::min(Operands.find(')'), Operands.size() - 1) + 1);
  return takePtxWord(Operands);
}

} // namespace

std::vector<std::string_view> splitPtxAfterFunctions(std::string_view Text) {
  constexpr std::string_view End = "\n}\n";
  std::vector<std::string_view> Pieces;
  while (!Text.empty()) {
    Pieces.push_back(Text.substr(0, std::min(Text.find(End), Text.size()) + End.size()));
    Text.remove_prefix(Pieces.back().size());
  }
  return Pieces;
}

std::string_view takePtxWord(std::string_view &Operands) {
  skipBlanks(Operands);
  const std::string_view Word = Operands.substr(0, Operands.find_first_of(" \t\r,;=[("));
  Operands.remove_prefix(Word.size());
  skipBlanks(Operands);
  return Word;
}

std::optional<PtxLine> PtxScanner::next() {
  if (Rest.empty())
    return std::nullopt;
  PtxLine Line{.Text = Rest.substr(0, Rest.find('\n'))};
  Rest.remove_prefix(std::min(Line.Text.size() + 1, Rest.size()));
  const std::string_view Code = Line.Text.substr(0, Line.Text.find("//"));
  Line.Operands = Code.substr(0, Code.find(';'));
  do
    Line.Word = takePtxWord(Line.Operands);
  while (isOneOf(Line.Word, {".visible", ".weak", ".common"}));

  if (!IsInStatement) {
    Line.EndsStatement = isOneOf(Line.Word, {".version", ".target", ".address_size", ".file"});
    if (Line.EndsStatement || Line.Word.empty())
      return Line;
    Function = isOneOf(Line.Word, {".entry", ".func"}) ? functionName(Line.Operands) : "";
  }
  Line.Function = Function;
  // The braces of a variable's value are no body.
  if (Depth > 0 || Code.find('=') == std::string_view::npos)
    for (const char Each : Code) {
      Depth += Each == '{';
      Line.IsInBody |= Depth > 0;
      Depth -= Each == '}' && Depth > 0;
    }
  Line.IsInBody |= Depth > 0;
  Line.EndsStatement = Depth == 0 && (Line.IsInBody || Code.find(';') != std::string_view::npos);
  IsInStatement = !Line.EndsStatement;
  return Line;
}

} // namespace ferry
