#include "compiler/driver/FortranText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ferry {

StringRef FlatLines::take() {
  StringRef Line;
  std::tie(Line, Rest) = Rest.split('\n');
  ++Next;
  if (Line.starts_with("#line"))
    to_integer(Line.rsplit(' ').second, Next);
  if (Line.starts_with("#line \""))
    File = Line.split('"').second.rsplit('"').first;
  return Line;
}

SmallVector<StringRef> FlatLines::variablesAt(unsigned Line, StringRef Wanted) const {
  const std::string Place = formatv("{0}:{1}/", Line, sys::path::filename(File));
  SmallVector<StringRef> Names;
  for (StringRef Each : split(Wanted, '\n'))
    if (Each.consume_front(Place))
      Names.push_back(Each);
  return Names;
}

std::string FlatLines::complete(StringRef Start, StringRef Mark) {
  std::string Whole = Start.str();
  while (Whole.ends_with('&')) {
    Whole.pop_back();
    StringRef Line = take();
    while (!Rest.empty() && !Line.starts_with_insensitive(Mark))
      Line = take();
    Whole += Line.substr(Mark.size());
  }
  return Whole;
}

void FlatLines::resume(std::string &Into) const { Into += formatv("#line {0}\n", Next); }

SmallVector<StringRef> splitList(StringRef List, char Separator) {
  SmallVector<StringRef> Parts;
  size_t Start = 0;
  int Depth = 0;
  char Quote = 0;
  for (const auto [Index, Each] : enumerate(List)) {
    if (Quote ? Each == Quote : is_contained({'"', '\''}, Each))
      Quote = Quote ? '\0' : Each;
    if (Quote)
      continue;
    Depth += is_contained({'(', '['}, Each) - is_contained({')', ']'}, Each);
    if (Each == Separator && Depth == 0)
      Parts.push_back(List.slice(std::exchange(Start, Index + 1), Index));
  }
  Parts.push_back(List.substr(Start));
  return Parts;
}

void appendLine(StringRef Margin, StringRef Text, unsigned Line, std::string &Into) {
  constexpr size_t Room = 66; // Between the margin and the mark in column 73.
  Into += formatv("#line {0}\n{1,-6}{2}", Line, Margin, Text.take_front(Room));
  for (size_t Start = Room; Start < Text.size(); Start += Room)
    Into +=
        formatv("&\n{0,-5}&{1}", Margin.starts_with("!") ? Margin : "", Text.substr(Start, Room));
  Into += '\n';
}

} // namespace ferry
