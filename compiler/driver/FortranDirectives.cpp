#include "compiler/driver/FortranDirectives.h"

#include "compiler/driver/FortranProtocol.h"
#include "compiler/driver/FortranText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr StringRef Sentinel = "!$omp", Continued = "!$omp&";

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

/// Gives a mapper to each of the components in Wanted. flang makes one only for a whole variable,
/// and takes the same for all items of a clause.
void appendWithMappers(std::string Directive, unsigned Line, ArrayRef<StringRef> Wanted,
                       std::string &Into) {
  if (Wanted.empty())
    return appendLine(Sentinel, Directive, Line, Into);
  const std::string Defaults = takeClauses(Directive, "defaultmap");
  const std::string Maps = takeClauses(Directive, "map");
  std::string Others; // Last, since they may be sections of what the mappers reach.
  for (const auto Clauses = splitList(Maps, ')'); const StringRef Clause : drop_end(Clauses)) {
    const SmallVector<StringRef> Parts = splitList(Clause.split('(').second, ':');
    const StringRef Modifiers = Parts.size() > 1 ? Parts[0] : "tofrom";
    for (const StringRef Item : splitList(Parts.back())) {
      const bool Gets = is_contained(Wanted, "%" + fortran::pathOf(Item)) &&
                        !Modifiers.contains_insensitive("mapper");
      (Gets ? Directive : Others) +=
          formatv(" map({0}{1} : {2})", Gets ? "mapper(default), " : "", Modifiers, Item);
      if (!Gets)
        continue;
      appendLine("", "if (.false.) then", Line, Into);
      appendLine("", "associate (ferry_part => " + Item.str() + ")", Line, Into);
      appendLine(Sentinel, "target enter data if(.false.) map(to : ferry_part)", Line, Into);
      appendLine("", "end associate", Line, Into);
      appendLine("", "end if", Line, Into);
    }
  }
  appendLine(Sentinel, Directive + Others + Defaults, Line, Into);
}

/// The reader knows these by `ompx_hold`, which means nothing on an entry or an exit.
void appendUpdate(std::string Directive, unsigned Line, ArrayRef<StringRef> Wanted,
                  std::string &Into) {
  std::string Clauses =
      Regex("target *update *:", Regex::IgnoreCase).sub("", takeClauses(Directive, "if"));
  Clauses += takeClauses(Directive, "device");
  for (const auto &[Type, Name] : {std::pair("to", "enter"), std::pair("from", "exit")}) {
    const std::string Taken = takeClauses(Directive, Type);
    for (const auto Lists = splitList(Taken, ')'); const StringRef Each : drop_end(Lists)) {
      const SmallVector<StringRef> Parts = splitList(Each.split('(').second, ':');
      appendWithMappers(formatv("target {0} data map(ompx_hold, {1}{2} : {3}){4}", Name,
                                Parts.size() > 1 ? Parts[0].str() + ", " : "", Type, Parts.back(),
                                Clauses)
                            .str(),
                        Line, Wanted, Into);
    }
  }
}

void appendMended(std::string Directive, unsigned Line, ArrayRef<StringRef> NeedMappers,
                  std::string &Into) {
  static const Regex MovesData("^ *target *(update|enter|exit)", Regex::IgnoreCase);
  if (const std::string Waits = MovesData.match(Directive) ? takeClauses(Directive, "depend") : "";
      !Waits.empty()) {
    takeClauses(Directive, "nowait");
    appendLine(Sentinel, "task if(.false.)" + Waits, Line, Into);
    appendLine(Sentinel, "end task", Line, Into);
  }
  Directive = spellOutSections(Directive);
  // flang refuses to update a component of an element, or of a pointer.
  static const Regex Updates("^ *target *update", Regex::IgnoreCase);
  if (Updates.match(Directive) && (!NeedMappers.empty() || StringRef(Directive).contains('%')))
    return appendUpdate(Directive, Line, NeedMappers, Into);
  for (const StringRef Each : NeedMappers)
    if (!Each.starts_with("%"))
      appendLine(Sentinel, "target enter data if(.false.) map(to : " + Each.str() + ")", Line,
                 Into);
  appendWithMappers(Directive, Line, NeedMappers, Into);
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

std::string mendDirectives(StringRef Source, StringRef WantedMappers) {
  std::string Result;
  Interfaces Blocks;
  FlatLines Lines{Source};
  while (!Lines.Rest.empty()) {
    const unsigned First = Lines.Next;
    const StringRef Line = Lines.take();
    if (!Line.starts_with_insensitive(Sentinel) ||
        !Line.drop_front(Sentinel.size()).ltrim().starts_with_insensitive("target")) {
      Result.append(Blocks.mend(Line)).push_back('\n');
      continue;
    }
    appendMended(Lines.complete(Line.drop_front(Continued.size()), Continued), First,
                 Lines.variablesAt(First, WantedMappers), Result);
    Lines.resume(Result);
  }
  return Result;
}

} // namespace ferry
