#include "compiler/host/Subscripts.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ferry {
namespace {

bool isNamePart(char Each) { return isAlnum(Each) || Each == '_'; }

/// Tells the `::` in [ns::First:2] from that in [1::Step] and in [First::2].
bool isScope(StringRef Text, size_t At) {
  StringRef After = Text.substr(At);
  return After.consume_front("::") && !After.empty() && isNamePart(After.front()) &&
         !isDigit(After.front()) && !literalValue(Text.take_front(At));
}

int depthChange(char Each) {
  return int(StringRef("([{").contains(Each)) - int(StringRef(")]}").contains(Each));
}

/// Inside is the text between the brackets.
Subscript readSubscript(StringRef Inside) {
  SmallVector<StringRef, 3> Parts;
  size_t Start = 0;
  int Depth = 0, OpenConditionals = 0;
  for (size_t At = 0; At < Inside.size(); ++At) {
    Depth += depthChange(Inside[At]);
    if (Depth > 0)
      continue;
    if (isScope(Inside, At)) {
      ++At;
    } else if (Inside[At] == '?') {
      ++OpenConditionals;
    } else if (Inside[At] == ':' && OpenConditionals > 0) {
      --OpenConditionals;
    } else if (Inside[At] == ':') {
      Parts.push_back(Inside.slice(Start, At));
      Start = At + 1;
    }
  }
  Parts.push_back(Inside.substr(Start));
  Parts.resize(3);
  return {.Length = Parts[1], .Step = Parts[2]};
}

/// The position of the bracket that matches the last character.
size_t openingOfLast(StringRef Text) {
  int Depth = 0;
  size_t At = Text.size();
  do
    Depth += depthChange(Text[--At]);
  while (Depth < 0 && At > 0);
  return At;
}

} // namespace

bool Subscript::mayLeaveGaps() const {
  return !Step.empty() && literalValue(Step) != 1U && literalValue(Length) != 1U;
}

SubscriptedName readSubscripts(StringRef Expression) {
  SubscriptedName Name;
  while (Expression.ends_with("]")) {
    size_t Opening = openingOfLast(Expression);
    Name.Subscripts.insert(Name.Subscripts.begin(),
                           readSubscript(Expression.drop_back().substr(Opening + 1)));
    Expression = Expression.take_front(Opening);
  }
  Name.Array = Expression;
  return Name;
}

std::optional<uint64_t> literalValue(StringRef Text) {
  uint64_t Value = 0;
  if (Text.trim("() ").rtrim("UL").getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

} // namespace ferry
