#include "compiler/reader/flang/Statements.h"

#include "base/Files.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry::flang {

std::pair<StringRef, unsigned> sourceOf(StringRef Text) {
  auto [Path, Numbers] = Text.split("loc(").second.split("\":");
  unsigned Line = 0;
  Numbers.consumeInteger(10, Line);
  return {Path.rsplit('"').second, Line};
}

std::string Statements::of(StringRef LastLine) {
  const auto [Path, First] = sourceOf(LastLine);
  std::string Statement;
  const ArrayRef<StringRef> Lines = linesOf(Path);
  for (const StringRef Whole : Lines.drop_front(std::min<size_t>(First - 1, Lines.size()))) {
    const StringRef Line = Whole.ltrim();
    const bool IsFixedContinuation =
        Whole.size() > 5 && !is_contained(" 0", Whole[5]) &&
        (Whole.substr(1, 4).equals_insensitive("$omp") || Whole.starts_with("     "));
    if (!Statement.empty() && !Statement.ends_with('&') && !IsFixedContinuation)
      break;
    Statement += " " + Line.substr(0, Line.find('!', 1)).rtrim().lower();
  }
  return Statement;
}

ArrayRef<StringRef> Statements::linesOf(StringRef Path) {
  auto &[Text, Lines] = Files[Path];
  if (Lines.empty()) {
    Text = expectedToOptional(readWholeFile(Path)).value_or("");
    StringRef(Text).split(Lines, '\n');
  }
  return Lines;
}

bool says(StringRef Statement, const Twine &Pattern) {
  return Regex(("(^|[^a-z0-9_])" + Pattern + "([^a-z0-9_]|$)").str()).match(Statement);
}

} // namespace ferry::flang
