#include "compiler/reader/flang/Hazards.h"

#include "base/Files.h"
#include "compiler/reader/flang/Notes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <deque>

using namespace llvm;

namespace ferry::flang {
namespace {

/// The path and the line of an operation whose last line is Text.
std::pair<StringRef, unsigned> sourceOf(StringRef Text) {
  auto [Path, Numbers] = Text.split("loc(").second.split("\":");
  unsigned Line = 0;
  Numbers.consumeInteger(10, Line);
  return {Path.rsplit('"').second, Line};
}

class Statements {
public:
  /// What the statement or directive of an operation says, in lower case and without comments.
  std::string of(StringRef LastLine) {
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

private:
  ArrayRef<StringRef> linesOf(StringRef Path) {
    auto &[Text, Lines] = Files[Path];
    if (Lines.empty()) {
      Text = expectedToOptional(readWholeFile(Path)).value_or("");
      StringRef(Text).split(Lines, '\n');
    }
    return Lines;
  }

  StringMap<std::pair<std::string, SmallVector<StringRef>>> Files;
};

bool says(StringRef Statement, const Twine &Pattern) {
  return Regex(("(^|[^a-z0-9_])" + Pattern + "([^a-z0-9_]|$)").str()).match(Statement);
}

/// Those that are bare counters of a shared loop, with their positions.
using Subscripts = std::map<StringRef, size_t>;

bool overlap(StringRef Components, StringRef Others) {
  return Components.starts_with(Others) || Others.starts_with(Components);
}

struct Declared {
  StringRef Symbol;
  bool IsShared = false; ///< By all iterations of a `do concurrent`.
  bool IsNumber = false;
  bool IsOnDevice = false;     ///< By `use_device_addr`.
  bool IsCopiedString = false; ///< `firstprivate` on a target construct.
  bool Varies = false;         ///< What it holds now differs between iterations.
  /// Lists of components: those read, and those written where every iteration would.
  std::set<std::string> Read;
  std::map<std::string, StringRef> Written;
  bool IsReadFirst = false; ///< In a shared loop, before any write.
  /// By components: the subscripts of the first write, and a write that may be to
  /// another iteration's element.
  std::map<std::string, Subscripts> Own;
  std::map<std::string, StringRef> Doubtful;
  StringRef Reused; ///< Such a write, if a read follows.

  StringRef name() const { return Symbol.rsplit('E').second; }
};

struct Known {
  Declared *Of = nullptr; ///< Set for an address.
  std::string Components;
  bool Varies = false; ///< Between the iterations of a shared loop.
  bool IsCounter = false, IsCopiedString = false, IsOnDevice = false;
  const Declared *Mapped = nullptr; ///< Set for an implicit item.
  Subscripts Counted;               ///< Those of an address. A counter's value has that one.
};

class Search {
public:
  std::string find(StringRef Fir) {
    noteIntents(Fir);
    for (const StringRef Line : split(Fir, '\n'))
      if (Problem.empty())
        readLine(Line.trim());
    return Problem;
  }

private:
  void noteIntents(StringRef Fir) {
    StringRef Procedure;
    for (const StringRef Line : split(Fir, '\n')) {
      if (Line.ltrim().starts_with("func.func "))
        Procedure = between(Line, "@", "(");
      if (Line.ltrim().starts_with("func.func ") && Line.ends_with("{"))
        Defined.insert(Procedure);
      if (Line.contains("intent_in>") || Line.contains("intent_in,") || Line.contains("parameter>"))
        Constants.insert(between(Line, "uniq_name = \"", "\""));
      if (unsigned Number = 0;
          Line.contains("intent_") && to_integer(between(Line, " arg ", " "), Number))
        Intents[{Procedure, Number - 1}] = Line.split("intent_").second.take_while(isAlpha);
    }
  }

  void refuse(StringRef At, const Twine &Text) {
    const auto [Path, Line] = sourceOf(At);
    if (Problem.empty())
      Problem = (Path + ":" + Twine(Line) + ": " + Text).str();
  }

  void readLine(StringRef Line) {
    if (Line.starts_with("}")) {
      if (!Open.empty() && !Line.ends_with("{"))
        close(Open.pop_back_val(), Line);
      return;
    }
    if (Line.starts_with("func.func "))
      Unset.clear();
    const auto [Result, Operation] =
        Line.starts_with("%") ? Line.split(" = ") : std::pair(StringRef(), Line);
    const bool Opens = Line.ends_with("{");
    Known Made = Opens || Line.starts_with("^") ? open(Operation) : apply(Operation);
    if (Opens)
      Open.push_back(Operation);
    for (const StringRef Each : valuesIn(Result))
      Values[Each] = Made;
  }

  static SmallVector<StringRef> valuesIn(StringRef Text) {
    SmallVector<StringRef> Names;
    for (const StringRef Rest : drop_begin(split(Text, '%')))
      Names.push_back(Rest.take_while([](char Each) { return isAlnum(Each) || Each == '_'; }));
    return Names;
  }

  /// Defines the arguments of a region or a block. Nothing is known of its results.
  Known open(StringRef Operation) {
    const bool IsNest = Operation.starts_with("omp.loop_nest ");
    const bool IsConcurrent = Operation.starts_with("fir.do_concurrent.loop ");
    const bool IsPlainLoop = IsConcurrent || Operation.starts_with("fir.do_loop ");
    SmallVector<StringRef> Own, Operands;
    for (const StringRef Each : valuesIn(IsNest ? Operation.split(" : ").first : Operation)) {
      const StringRef Before = Operation.take_front(Each.begin() - Operation.begin());
      const bool IsOwn = IsNest || Operation.starts_with("^") || Operation.starts_with("func.") ||
                         Before.ends_with("-> %") || (IsConcurrent && !Before.contains('=')) ||
                         Operation.substr(Before.size() + Each.size()).starts_with(" =");
      (IsOwn ? Own : Operands).push_back(Each);
      if (IsOwn)
        Values[Each] = {.IsCopiedString = Operation.starts_with("omp.target ") &&
                                          isStringCopy(Before.rsplit('@').second),
                        .IsOnDevice = Before.rsplit("use_device_").second.starts_with("addr(")};
    }
    for (const StringRef Each : Own) {
      Values[Each].Varies = IsNest || (IsPlainLoop && varies(Operands));
      Values[Each].IsCounter = IsNest;
    }
    if (IsNest)
      Counters.emplace_back();
    if (Operation.starts_with("omp.target "))
      FirstOfRegion = Variables.size();
    return {.Varies = true};
  }

  static bool isStringCopy(StringRef Recipe) {
    const StringRef Type = Recipe.split(' ').first.split("_firstprivate_").second;
    return Type.starts_with("c8x") || Type.starts_with("boxchar");
  }

  bool varies(ArrayRef<StringRef> Operands) {
    return any_of(Operands, [&](StringRef Each) { return Values[Each].Varies; });
  }

  Known apply(StringRef Operation) {
    const auto [Text, Types] = Operation.split(" : ");
    const StringRef Name = Text.split(' ').first;
    const SmallVector<StringRef> Operands = valuesIn(Text);
    if (Name == "omp.map.info" && between(Operation, "map_clauses(", ")").contains("implicit"))
      return {.Mapped = Values[Operands.front()].Of};
    if (Operands.empty() || Name.starts_with("omp.") || Name == "fir.box_dims")
      return {};
    Known First = Values[Operands.front()];
    if (Name == "hlfir.declare" && !First.Of)
      return {&declare(Operation, First), "", First.Varies};
    if (Name == "fir.load" && First.Of && !Counters.empty() &&
        is_contained(Counters.back(), First.Of->Symbol))
      return {.Varies = true, .Counted = {{First.Of->Symbol, 0}}};
    if (is_contained({"hlfir.declare", "hlfir.designate", "hlfir.copy_in", "fir.convert",
                      "fir.embox", "fir.emboxchar", "fir.rebox", "fir.box_addr"},
                     Name) ||
        (Name == "fir.load" && Types.starts_with("!fir.ref<!fir.box<"))) {
      if (Name == "hlfir.designate" && Text.contains("{\""))
        First.Components += between(Text, "{\"", "\"").str() + "%";
      if (Name == "hlfir.designate")
        addSubscripts(between(Text, "(", ")"), First.Counted);
      First.Varies = varies(Operands);
      return First;
    }

    const bool Assigns = Name == "hlfir.assign" || Name == "fir.store";
    const StringRef Callee = Name == "fir.call" ? between(Text, "@", "(") : "";
    // A pure function writes to no argument.
    const bool HidesIntents =
        Callee.starts_with("_Q") && !Defined.contains(Callee) && Types.contains("-> ()");
    bool Varies = varies(Operands);
    for (const auto &[Index, Each] : enumerate(Operands)) {
      const Known Used = Values[Each];
      if (!Used.Of)
        continue;
      const StringRef Intent = Intents.lookup({Callee, Index});
      Varies |= Used.Of->Varies;
      if (Intent == "inout" || (HidesIntents && !Constants.contains(Used.Of->Symbol)))
        noteOwner(Used, Operation);
      if ((Assigns && Index == 1) || Intent == "out" || Callee.contains("ioInput"))
        write(Used, Assigns ? First : Known{.Varies = true}, Operation);
      else
        read(Used, Intent == "inout", Operation);
    }
    return {.Varies = Varies};
  }

  void addSubscripts(StringRef List, Subscripts &Into) {
    for (size_t Position = 0; const StringRef Subscript : split(List, ", ")) {
      if (const auto Named = valuesIn(Subscript); Named.size() == 1)
        for (const StringRef Counter : make_first_range(Values[Named.front()].Counted))
          Into.emplace(Counter, Position);
      ++Position;
    }
  }

  Declared &declare(StringRef Operation, const Known &Storage) {
    const StringRef Type = Operation.split(" : ").second;
    return Variables.emplace_back(
        Declared{.Symbol = between(Operation, "uniq_name = \"", "\""),
                 .IsShared = !Open.empty() && Open.back().starts_with("omp.target "),
                 .IsNumber = !Type.contains("!fir.array<") && !Type.contains("!fir.type<") &&
                             !Type.contains("!fir.char<"),
                 .IsOnDevice = Storage.IsOnDevice,
                 .IsCopiedString = Storage.IsCopiedString});
  }

  /// Of a write. Iterations keep apart if each has all counters in the same positions.
  void noteOwner(const Known &Address, StringRef Operation) {
    if (Counters.empty())
      return;
    Declared &Variable = *Address.Of;
    if (Variable.Own.try_emplace(Address.Components, Address.Counted).first->second !=
            Address.Counted ||
        !all_of(Counters.back(), [&](StringRef Each) { return Address.Counted.contains(Each); }))
      Variable.Doubtful.try_emplace(Address.Components, Operation);
  }

  void write(const Known &Address, const Known &Value, StringRef Operation) {
    Declared &Variable = *Address.Of;
    Variable.Varies = Value.Varies || (Value.Of && Value.Of->Varies) ||
                      (Variable.Varies && Operation.contains("!fir.array<"));
    Unset.erase(Variable.Symbol);
    if (Value.IsCounter && !Counters.empty())
      Counters.back().push_back(Variable.Symbol);
    noteOwner(Address, Operation);
    if (!Address.Varies || Variable.IsCopiedString)
      Variable.Written.try_emplace(Address.Components, Operation);
  }

  void read(const Known &Address, bool MayWrite, StringRef Operation) {
    Declared &Variable = *Address.Of;
    Variable.Read.insert(Address.Components);
    for (const auto &[Part, Write] : Variable.Doubtful)
      if (overlap(Part, Address.Components))
        Variable.Reused = Write;
    Variable.IsReadFirst |= Variable.Written.empty() && !Counters.empty();
    if (MayWrite && Variable.IsCopiedString)
      Variable.Written.try_emplace("", Operation);
    if (const unsigned Line = Unset.lookup(Variable.Symbol))
      refuse(Operation, "this reads '" + Variable.name() +
                            "', to which flang does not give its last "
                            "value after the 'loop' construct at line " +
                            Twine(Line) + "; assign it after that loop");
  }

  void close(StringRef Operation, StringRef LastLine) {
    if (Operation.starts_with("omp.loop_nest "))
      if (const auto Own = Counters.pop_back_val();
          says(Source.of(LastLine), "omp([a-z &]*[ &])?loop"))
        for (const StringRef Each : Own)
          Unset[Each] = sourceOf(LastLine).second;
    if (!Operation.starts_with("omp.target "))
      return;
    for (const Declared &Each : drop_begin(Variables, FirstOfRegion))
      if ((!Each.Written.empty() || (Each.IsShared && !Each.IsNumber && !Each.Reused.empty())) &&
          (Each.IsCopiedString || Each.IsShared))
        judge(Each, Source.of(LastLine));
    for (const StringRef Each : valuesIn(between(Operation, "map_entries(", " : ")))
      if (const Declared *Mapped = Values[Each].Mapped; Mapped && Mapped->IsOnDevice)
        refuse(LastLine, "under 'use_device_addr', this would map the device's '" + Mapped->name() +
                             "' as if it were the host's; add has_device_addr(" + Mapped->name() +
                             ")");
  }

  void judge(const Declared &Variable, StringRef Statement) {
    const StringRef Name = Variable.name();
    auto IsListedIn = [&](StringRef Clause) {
      return says(Statement, Clause + " *\\(([^)]*[^a-z0-9_)])?" + Regex::escape(Name));
    };
    if (Variable.IsCopiedString && !Variable.Written.empty() && !IsListedIn("firstprivate"))
      refuse(Variable.Written.begin()->second,
             "this writes the string '" + Name +
                 "', which flang makes private in a file that has 'firstprivate' on a target "
                 "construct; name it in a 'map' clause");
    if (!says(Statement, "do[^(]*concurrent") || IsListedIn("shared"))
      return;
    if (Variable.IsNumber && Variable.IsReadFirst)
      refuse(Variable.Written.begin()->second,
             "any iteration of this 'do concurrent' may change '" + Name +
                 "' after reading it; add reduce(OPERATOR:" + Name + "), local_init(" + Name +
                 ") or shared(" + Name + ")");
    for (const auto &[Part, Operation] : Variable.Written)
      if (!Variable.IsNumber &&
          any_of(Variable.Read, [&](StringRef Each) { return overlap(Each, Part); }))
        refuse(Operation, "any iteration of this 'do concurrent' may write the same part of '" +
                              Name + "', which they also read; add local(" + Name +
                              ") if each needs its own, or else shared(" + Name + ")");
    if (!Variable.IsNumber && !Variable.Reused.empty())
      refuse(Variable.Reused, "iterations of this 'do concurrent' may use the same part of '" +
                                  Name + "' as scratch space; add local(" + Name +
                                  ") if they do, or else shared(" + Name + ")");
  }

  std::string Problem;
  Statements Source;
  DenseMap<std::pair<StringRef, unsigned>, StringRef> Intents; ///< By procedure and argument.
  StringSet<> Defined, Constants; ///< The procedures of this file; what a program cannot write.
  StringMap<Known> Values;
  std::deque<Declared> Variables;
  size_t FirstOfRegion = 0;    ///< Of Variables, in the latest target region.
  SmallVector<StringRef> Open; ///< The first lines of the operations around this one.
  SmallVector<SmallVector<StringRef, 2>> Counters; ///< Of each shared loop among them.
  StringMap<unsigned> Unset; ///< The counters that lack their last values, with their loops' lines.
};

} // namespace

Error refuseHazards(StringRef Fir) {
  const std::string Problem =
      Fir.contains("omp.target ") || Fir.contains("omp.loop_nest ") ? Search().find(Fir) : "";
  return Problem.empty() ? Error::success() : createStringError(Problem);
}

} // namespace ferry::flang
