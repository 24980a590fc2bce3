#include "compiler/driver/FortranConcurrent.h"

#include "compiler/driver/FortranText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry {
namespace {

bool matches(StringRef Statement, const char *Pattern) {
  return Regex(Pattern, Regex::IgnoreCase).match(Statement);
}

struct DoStatement {
  static std::optional<DoStatement> of(StringRef Statement) {
    static const Regex Form("^[ 0-9]*([a-z][a-z0-9_]* *:)? *do *([0-9]*) *,? *(.*)$",
                            Regex::IgnoreCase);
    SmallVector<StringRef> Parts;
    if (!Form.match(Statement, &Parts))
      return std::nullopt;
    const StringRef Control = Parts[3];
    const bool Assigns = splitList(Control, '=').size() > 1;
    const bool IsConcurrent = !Assigns && matches(Control, "^concurrent *\\(");
    if (Assigns ? splitList(Control).size() == 1 || Control.contains("::")
                : !IsConcurrent && !matches(Control, "^(while *\\(.*)?$"))
      return std::nullopt;
    return DoStatement{Parts[1], Parts[2], Control, IsConcurrent};
  }

  StringRef Name, EndLabel, Control;
  bool IsConcurrent;
};

/// Takes the next parenthesis from Text, and returns what is in it.
StringRef takeList(StringRef &Text) {
  Text = Text.split('(').second;
  size_t End = 0;
  for (int Depth = 1; End < Text.size() && (Depth += (Text[End] == '(') - (Text[End] == ')'));)
    ++End;
  return std::exchange(Text, Text.substr(End + 1)).take_front(End);
}

/// What stands for one `do concurrent` statement.
struct Nest {
  explicit Nest(const DoStatement &Written) {
    StringRef Header = Written.Control, Controls = takeList(Header), Type;
    if (Controls.contains("::") && !Controls.split("::").first.split('(').first.contains('='))
      std::tie(Type, Controls) = Controls.split("::");
    static const Regex Counts("^ *[a-z0-9_]+ *=[^=]", Regex::IgnoreCase);
    for (const StringRef Each : splitList(Controls))
      if (Counts.match(Each))
        addCounter(Each.split('=').first.trim(), Each.split('=').second, Type);
      else
        Mask = formatv("if (.not. ({0})) cycle", Each);
    Loops.back() = formatv("{0} do {1} {2}", Written.Name, Written.EndLabel,
                           StringRef(Loops.back()).drop_front(3));
    while (Header.contains('(')) {
      const std::string Kind = Header.split('(').first.trim().lower();
      const StringRef List = takeList(Header);
      HasLocals |= Kind.starts_with("local");
      if (const char *Clause = StringSwitch<const char *>(Kind)
                                   .Case("local", "private")
                                   .Case("local_init", "firstprivate")
                                   .Case("reduce", "reduction")
                                   .Default(nullptr))
        Clauses += formatv(" {0}({1})", Clause, List);
    }
  }

  /// A counter is a new variable, by default of the kind that its name has outside.
  void addCounter(StringRef Counter, StringRef Range, StringRef Type) {
    const std::string Kind = formatv("ferry_kind_{0}", Loops.size());
    Kinds.push_back(
        formatv("integer, parameter :: {0} = kind({1})", Kind, Type.empty() ? Counter : "0"));
    Counters.push_back(
        formatv("{0} :: {1}", Type.empty() ? "integer(" + Kind + ")" : Type.str(), Counter));
    Loops.push_back(formatv("do {0} = {1}", Counter, join(splitList(Range, ':'), ", ")));
  }

  void open(bool IsOffloaded, unsigned Line, std::string &Into) const {
    for (const auto *Declarations : {&Kinds, &Counters}) {
      appendLine("", "block", Line, Into);
      for (const std::string &Each : *Declarations)
        appendLine("", Each, Line, Into);
    }
    if (IsOffloaded)
      appendLine(
          "!$omp",
          formatv("target teams distribute parallel do collapse({0}){1}", Loops.size(), Clauses)
              .str(),
          Line, Into);
    for (const std::string &Each : Loops)
      appendLine("", Each, Line, Into);
    if (!Mask.empty())
      appendLine("", Mask, Line, Into);
  }

  /// After the statement that ends the innermost loop.
  void close(unsigned Line, std::string &Into) const {
    for (size_t Index = 1; Index < Loops.size() + 2; ++Index)
      appendLine("", Index < Loops.size() ? "end do" : "end block", Line, Into);
  }

  SmallVector<std::string> Kinds, Counters, Loops;
  std::string Mask, Clauses;
  bool HasLocals = false;
};

class Mender {
public:
  Mender(const ConcurrentLoops &Known, StringRef Source, StringRef WantedMappers)
      : Known(Known), WantedMappers(WantedMappers), Lines{Source} {}

  Expected<std::string> run() {
    while (!Lines.Rest.empty()) {
      Line = Lines.Next;
      const StringRef Start = Lines.take();
      if (Start.empty() || is_contained({'#', '!'}, Start.front())) {
        noteDirective(Start);
        Result.append(Start).push_back('\n');
        continue;
      }
      const std::string Whole = Lines.complete(Start, "     &");
      for (const StringRef Statement : splitList(Whole, ';'))
        if (!add(Statement.ltrim()))
          return createStringError(
              Lines.File + ":" + Twine(Line) +
              ": flang cannot give this inner 'do concurrent' variables of its own on a device; "
              "declare them in a 'block' in its body");
      Lines.resume(Result);
    }
    return std::move(Result);
  }

private:
  struct Loop {
    std::string EndLabel;
    bool IsConcurrent, IsOffloaded; ///< The latter by a directive.
    std::optional<Nest> Made;
  };

  void noteDirective(StringRef Text) {
    if (!Text.starts_with("!") ||
        matches(Text, "^!\\$omp +(end *)?target *(data|update|enter|exit)"))
      return;
    if (matches(Text, "^!\\$omp +target( *teams| *parallel)? *(distribute|do|loop|simd)"))
      OffloadsNextLoop = true;
    else if (matches(Text, "^!\\$omp +(end *)?target"))
      IsInTarget = !matches(Text, "^!\\$omp +end");
  }

  /// Returns false if that cannot be done.
  bool add(StringRef Statement) {
    const StringRef Label = Statement.take_while(isDigit), Rest = Statement.substr(Label.size());
    const std::optional<DoStatement> Do = DoStatement::of(Statement);
    const bool IsOnDevice =
        IsInTarget || any_of(Open, [](const Loop &Each) { return Each.IsOffloaded; });
    if (Do && Do->IsConcurrent) {
      const bool IsLeft = (Seen < Known.AreLeft.size() && Known.AreLeft[Seen]) ||
                          !Lines.variablesAt(Line, WantedMappers).empty();
      ++Seen;
      if (IsOnDevice || (IsLeft && none_of(Open, std::mem_fn(&Loop::IsConcurrent))))
        return replace(*Do, Label, IsOnDevice);
    }
    appendLine(Label, Rest, Line, Result);
    if (Do)
      Open.push_back({Do->EndLabel.ltrim('0').str(), Do->IsConcurrent,
                      std::exchange(OffloadsNextLoop, false)});
    else if (!Open.empty() && Open.back().EndLabel.empty() &&
             matches(Rest, "^ *end *do[ a-z0-9_]*$"))
      close();
    while (!Label.empty() && !Open.empty() && Open.back().EndLabel == Label.ltrim('0'))
      close();
    return true;
  }

  bool replace(const DoStatement &Do, StringRef Label, bool IsOnDevice) {
    Nest Made(Do);
    if (IsOnDevice && Made.HasLocals)
      return false;
    Made.Clauses += Known.MapsScalars ? " defaultmap(tofrom : scalar)" : "";
    if (!Label.empty())
      appendLine(Label, "continue", Line, Result);
    Made.open(!IsOnDevice, Line, Result);
    Open.push_back({Do.EndLabel.ltrim('0').str(), true, true, std::move(Made)});
    return true;
  }

  void close() {
    if (const Loop Closed = Open.pop_back_val(); Closed.Made)
      Closed.Made->close(Line, Result);
  }

  const ConcurrentLoops &Known;
  const StringRef WantedMappers;
  FlatLines Lines;
  std::string Result;
  SmallVector<Loop, 0> Open;
  unsigned Line = 0;
  size_t Seen = 0; ///< Of the `do concurrent` statements.
  bool IsInTarget = false, OffloadsNextLoop = false;
};

} // namespace

ConcurrentLoops ConcurrentLoops::read(StringRef Tree) {
  ConcurrentLoops Found;
  bool HasJumps = false;
  int Constructs = 0;
  for (const StringRef Line : split(Tree, '\n')) {
    const auto [Kind, Statement] = Line.split(": ");
    Constructs += Kind.contains("<<OpenMPConstruct") - Kind.contains("<<End OpenMPConstruct");
    if (Kind.contains("<<DoConstruct"))
      HasJumps = Kind.contains('!');
    if (const auto Do = Kind.contains("DoStmt") ? DoStatement::of(Statement) : std::nullopt;
        Do && Do->IsConcurrent) {
      Found.AreLeft.push_back(HasJumps || Statement.contains("local_init"));
      Found.MayNeedMending |= Found.AreLeft.back() || Constructs > 0;
    }
  }
  return Found;
}

Expected<std::string> ConcurrentLoops::mend(StringRef Source, StringRef WantedMappers) const {
  return Mender(*this, Source, WantedMappers).run();
}

} // namespace ferry
