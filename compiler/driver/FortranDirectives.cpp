#include "compiler/driver/FortranDirectives.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr StringRef Sentinel = "!$omp", Continued = "!$omp&";

/// Splits at the commas outside parentheses.
SmallVector<StringRef> splitList(StringRef List) {
  SmallVector<StringRef> Parts;
  size_t Start = 0;
  int Depth = 0;
  for (const auto [Index, Each] : enumerate(List)) {
    Depth += (Each == '(') - (Each == ')');
    if (Each == ',' && Depth == 0)
      Parts.push_back(List.slice(std::exchange(Start, Index + 1), Index));
  }
  Parts.push_back(List.substr(Start));
  return Parts;
}

bool isTriplet(StringRef Subscript) {
  int Depth = 0;
  return any_of(Subscript, [&](char Each) {
    Depth += (Each == '(') - (Each == ')');
    return Each == ':' && Depth == 0;
  });
}

std::string spellOutSections(StringRef Text) {
  static constexpr StringRef Clauses[] = {"map", "to", "from", "use_device_addr",
                                          "has_device_addr"};
  std::string Result;
  size_t Open = 0;
  int Depth = 0;
  bool IsInClause = false;
  for (const auto [Index, Each] : enumerate(Text)) {
    if (Each == '(' && ++Depth == 1)
      IsInClause = any_of(Clauses, [&](StringRef Name) {
        return StringRef(Result).rtrim().ends_with_insensitive(Name);
      });
    else if (Each == '(' && Depth == 2)
      Open = Result.size() + 1;
    if (Each == ')' && Depth-- == 2 && IsInClause &&
        !Text.substr(Index + 1).ltrim().starts_with("%")) {
      const std::string List = Result.substr(Open);
      if (const SmallVector<StringRef> Subscripts = splitList(List); Subscripts.size() > 2) {
        Result.resize(Open);
        ListSeparator Comma(",");
        for (const StringRef One : Subscripts)
          Result += (Twine(Comma) + One + (isTriplet(One) ? "" : ":") + (isTriplet(One) ? "" : One))
                        .str();
      }
    }
    Result += Each;
  }
  return Result;
}

/// Removes the clauses called Name from Directive, and returns them.
std::string takeClauses(std::string &Directive, StringRef Name) {
  std::string Taken;
  int Depth = 0;
  for (size_t Start = 1; Start < Directive.size(); ++Start) {
    const StringRef Rest = StringRef(Directive).substr(Start);
    Depth += (Rest.front() == '(') - (Rest.front() == ')');
    if (Depth || !Rest.starts_with_insensitive(Name))
      continue;
    size_t End = Rest.find_first_not_of(' ', Name.size());
    if (End < Rest.size() && Rest[End] == '(')
      for (int Open = 0;
           (Open += (Rest[End] == '(') - (Rest[End] == ')')), ++End < Rest.size() && Open;)
        continue;
    Taken += " " + Rest.take_front(End).str();
    Directive.replace(Start, std::min(Rest.find_first_not_of(" ,", End), Rest.size()), " ");
  }
  Directive.resize(StringRef(Directive).rtrim(" ,").size());
  return Taken;
}

void appendDirective(StringRef Text, unsigned Line, std::string &Into) {
  constexpr size_t Room = 66; // Between the sentinel and the mark in column 73.
  Into += ("#line " + Twine(Line) + "\n").str();
  for (size_t Start = 0; Start < Text.size(); Start += Room)
    Into += (Twine(Start ? "&\n!$omp&" : "!$omp ") + Text.substr(Start, Room)).str();
  Into += '\n';
}

void appendMended(std::string Directive, unsigned Line, std::string &Into) {
  static const Regex MovesData("^ *target *(update|enter|exit)", Regex::IgnoreCase);
  if (const std::string Waits = MovesData.match(Directive) ? takeClauses(Directive, "depend") : "";
      !Waits.empty()) {
    takeClauses(Directive, "nowait");
    appendDirective("task if(.false.)" + Waits, Line, Into);
    appendDirective("end task", Line, Into);
  }
  appendDirective(spellOutSections(Directive), Line, Into);
}

constexpr StringRef BareDeclareTarget = "\\$omp +declare *target *$";

/// Follows the statements of a file, to know which procedure's interface they are in.
class Interfaces {
public:
  /// Line, with that procedure's name if it is a `declare target` without one.
  std::string mend(StringRef Line) {
    static const Regex Begins("^ *(abstract *)?interface *[a-z0-9_]* *(\\(.*\\))? *$",
                              Regex::IgnoreCase),
        Ends("^ *end *interface", Regex::IgnoreCase),
        Heads("^[^!]*(subroutine|function) +([a-z0-9_]+)", Regex::IgnoreCase),
        Closes("^ *end", Regex::IgnoreCase), Bare(BareDeclareTarget, Regex::IgnoreCase);
    if (Begins.match(Line))
      Procedures.emplace_back();
    if (Procedures.empty())
      return Line.str();
    if (Bare.match(Line))
      return (Line.rtrim() + "(" + Procedures.back() + ")").str();
    if (Ends.match(Line))
      Procedures.pop_back();
    else if (SmallVector<StringRef> Parts; !Closes.match(Line) && Heads.match(Line, &Parts))
      Procedures.back() = Parts[2];
    return Line.str();
  }

private:
  SmallVector<StringRef> Procedures; ///< The latest in each block that is open.
};

} // namespace

bool mayDeclareTargetInInterface(StringRef Source) {
  return Source.contains_insensitive("interface") &&
         Regex(BareDeclareTarget, Regex::IgnoreCase | Regex::Newline).match(Source);
}

std::string mendDirectives(StringRef Source) {
  std::string Result;
  Interfaces Blocks;
  unsigned Next = 1; // The number of the next line.
  const auto TakeLine = [&] {
    StringRef Line;
    std::tie(Line, Source) = Source.split('\n');
    ++Next;
    if (Line.starts_with("#line"))
      to_integer(Line.rsplit(' ').second, Next);
    return Line;
  };
  while (!Source.empty()) {
    const unsigned First = Next;
    StringRef Line = TakeLine();
    if (!Line.starts_with_insensitive(Sentinel) ||
        !Line.drop_front(Sentinel.size()).ltrim().starts_with_insensitive("target")) {
      Result.append(Blocks.mend(Line)).push_back('\n');
      continue;
    }
    std::string Whole = Line.drop_front(Continued.size()).str();
    while (Whole.ends_with('&')) {
      Whole.pop_back();
      do
        Line = TakeLine();
      while (!Source.empty() && !Line.starts_with_insensitive(Continued));
      Whole += Line.substr(Continued.size());
    }
    appendMended(Whole, First, Result);
    Result += ("#line " + Twine(Next) + "\n").str();
  }
  return Result;
}

} // namespace ferry
