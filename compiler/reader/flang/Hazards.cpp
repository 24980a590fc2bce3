#include "compiler/reader/flang/Hazards.h"

#include "compiler/reader/flang/Notes.h"
#include "compiler/reader/flang/Statements.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <deque>

using namespace llvm;

namespace ferry::flang {
namespace {

bool isSerialLoop(StringRef Line) {
  return Line.ends_with("{") &&
         (Line.contains("fir.do_") || Line.contains("fir.iterate_while") || Line.contains("scf."));
}

/// Those that are counters of a shared loop, give or take a constant, by position and value.
using Subscripts = std::map<StringRef, size_t>;

bool overlap(StringRef Components, StringRef Others) {
  return Components.starts_with(Others) || Others.starts_with(Components);
}

struct Declared {
  StringRef Symbol;
  bool IsShared = false; ///< By all iterations of a `do concurrent`.
  bool IsNumber = false;
  bool IsOnDevice = false; ///< By `use_device_addr`.
  bool IsCopied = false;   ///< `firstprivate` on a target construct, and by default mapped.
  bool Varies = false;     ///< What it holds now differs between iterations.
  /// Lists of components: those read, and those written where every iteration would.
  std::set<std::string> Read;
  std::map<std::string, StringRef> Written;
  bool IsReadFirst = false; ///< In a shared loop, before any write.
  /// By components: the subscripts of the first write, and a write that may be to
  /// another iteration's element.
  std::map<std::string, Subscripts> Own;
  std::map<std::string, StringRef> Doubtful;
  StringRef Reused;                 ///< Such a write, if a read may follow.
  std::set<std::string> ReadInLoop; ///< Within one iteration, and so perhaps after later lines.
  unsigned Writes = 0;

  StringRef name() const { return Symbol.rsplit('E').second; }
  bool isSuspect() const {
    if (Written.empty())
      return IsShared && !IsNumber && !Reused.empty();
    return IsShared || IsCopied;
  }
};

struct Known {
  Declared *Of = nullptr; ///< Set for an address.
  std::string Components;
  bool Varies = false; ///< Between the iterations of a shared loop.
  bool IsCounter = false, IsCopied = false, IsOnDevice = false;
  const Declared *Mapped = nullptr; ///< Set for an implicit item.
  Subscripts Counted;               ///< Those of an address. A counter's value has that one.
  bool IsConstant = false;
  size_t Shape = 0; ///< Alike for values that are computed alike.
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

  void checkItems(StringRef Operation, StringRef LastLine) {
    for (const StringRef Each : valuesIn(between(Operation, "map_entries(", " : ")))
      if (const Declared *Mapped = Values[Each].Mapped; Mapped && Mapped->IsOnDevice)
        refuse(LastLine, "under 'use_device_addr', this would map the device's '" + Mapped->name() +
                             "' as if it were the host's; add has_device_addr(" + Mapped->name() +
                             ")");
  }

  void refuse(StringRef At, const Twine &Text) {
    const auto [Path, Line] = sourceOf(At);
    if (Problem.empty())
      Problem = (Path + ":" + Twine(Line) + ": " + Text).str();
  }

  void readLine(StringRef Line) {
    // What has been read is certain only until control flow meets.
    if (Line.starts_with("}") || Line.starts_with("^") || isSerialLoop(Line))
      JustRead.clear();
    HasJumps |= Line.starts_with("^") && !Line.starts_with("^bb0");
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
    Made.Shape = shapeOf(Result, Operation.split(" : ").first);
    for (const StringRef Each : valuesIn(Result))
      Values[Each] = Made;
  }

  size_t shapeOf(StringRef Result, StringRef Text) {
    const StringRef Name = Text.split(' ').first;
    if (Name == "arith.constant")
      return hash_value(Text);
    if (!is_contained({"hlfir.designate", "fir.load", "fir.convert", "arith.addi", "arith.subi",
                       "arith.muli", "arith.divsi", "arith.remsi", "hlfir.no_reassoc"},
                      Name))
      return hash_value(Result);
    hash_code Shape = hash_combine(Name, between(Text, "{\"", "\""));
    for (const StringRef Each : valuesIn(Text)) {
      const Known &Operand = Values[Each];
      Shape = hash_combine(Shape, Operand.Shape,
                           Name == "fir.load" && Operand.Of ? Operand.Of->Writes : 0);
    }
    return Shape;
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
        Values[Each] = {.IsCopied =
                            Operation.starts_with("omp.target ") &&
                            Before.rsplit('@').second.split(' ').first.contains("_firstprivate_"),
                        .IsOnDevice = Before.rsplit("use_device_").second.starts_with("addr(")};
    }
    for (const StringRef Each : Own) {
      Values[Each].Varies = IsNest || (IsPlainLoop && varies(Operands));
      Values[Each].IsCounter = IsNest;
      Values[Each].Shape = hash_value(Each);
    }
    if (IsNest) {
      Counters.emplace_back();
      HasJumps = false;
    }
    if (Operation.starts_with("omp.target "))
      FirstOfRegion = Variables.size();
    return {.Varies = true};
  }

  /// Whether a region declares or selects a string of deferred length, or an array of assumed
  /// length without a descriptor.
  bool lacksLength(StringRef Types) const {
    static const Regex Form(
        R"(-> \(?!fir\.ref<!fir\.box<!fir\.(heap|ptr)<(!fir\.array<[?x]*)?)"
        R"(!fir\.char<.,\?>|^\(!fir\.ref<!fir\.array<[?0-9x]*!fir\.char<.,\?>)");
    return Types.contains("!fir.char<") && Form.match(Types) &&
           any_of(Open, [](StringRef Each) { return Each.starts_with("omp.target "); });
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
      return {.IsConstant = Name == "arith.constant"};
    if ((Name == "arith.addi" || Name == "arith.subi") &&
        (Values[Operands[0]].IsConstant || Values[Operands[1]].IsConstant))
      return Values[Operands[Values[Operands[0]].IsConstant]];
    if (Name.starts_with("hlfir.de") && lacksLength(Types))
      refuse(Operation, "flang would map only one character of this string; give it a fixed "
                        "length, or pass an array of strings with an assumed shape");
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
          Into.emplace(Counter, hash_combine(Position, Values[Named.front()].Shape));
      ++Position;
    }
  }

  Declared &declare(StringRef Operation, const Known &Storage) {
    const StringRef Type = Operation.split(" : ").second;
    const bool IsShared = !Open.empty() && Open.back().starts_with("omp.target ");
    Declared &Made = Variables.emplace_back(Declared{
        .Symbol = between(Operation, "uniq_name = \"", "\""),
        .IsShared = IsShared,
        .IsNumber = !Type.contains("!fir.array<") && !Type.contains("!fir.type<") &&
                    !Type.contains("!fir.char<"),
        .IsOnDevice = Storage.IsOnDevice,
        .IsCopied =
            Storage.IsCopied &&
            (Type.contains("char<") || between(Operation, "var_attrs<", ">").contains("target"))});
    if (IsShared && between(Operation, "var_attrs<", ">").contains("optional") &&
        (Storage.IsCopied || (Type.starts_with("(!fir.ref<!fir.type<") && holdsAllocatables(Type))))
      refuse(Operation,
             "flang would read '" + Made.name() +
                 "' for a target construct even if it is absent; use it there through an "
                 "argument or a variable that is not optional");
    return Made;
  }

  /// Of a write. Iterations keep apart if each has all counters in the same subscripts. An element
  /// that is read before it is written must be that iteration's own.
  void noteOwner(const Known &Address, StringRef Operation) {
    if (Counters.empty() || JustRead.contains(Address.Shape))
      return;
    Declared &Variable = *Address.Of;
    if (Variable.Own.try_emplace(Address.Components, Address.Counted).first->second !=
            Address.Counted ||
        !all_of(Counters.back(), [&](StringRef Each) { return Address.Counted.contains(Each); }))
      doubt(Variable, Address.Components, Operation);
  }

  static void doubt(Declared &Variable, const std::string &Part, StringRef Operation) {
    Variable.Doubtful.try_emplace(Part, Operation);
    if (any_of(Variable.ReadInLoop, [&](StringRef Each) { return overlap(Each, Part); }))
      Variable.Reused = Operation;
  }

  /// Whether one iteration of the innermost shared loop may come here again.
  bool mayRepeat() const {
    for (const StringRef Each : reverse(Open))
      if (Each.starts_with("omp.loop_nest ") || isSerialLoop(Each))
        return !Counters.empty() && (HasJumps || isSerialLoop(Each));
    return false;
  }

  void write(const Known &Address, const Known &Value, StringRef Operation) {
    Declared &Variable = *Address.Of;
    Variable.Varies = Value.Varies || (Value.Of && Value.Of->Varies) ||
                      (Variable.Varies && Operation.contains("!fir.array<"));
    Unset.erase(Variable.Symbol);
    ++Variable.Writes;
    if (Value.IsCounter && !Counters.empty())
      Counters.back().push_back(Variable.Symbol);
    noteOwner(Address, Operation);
    if (!Address.Varies || Variable.IsCopied)
      Variable.Written.try_emplace(Address.Components, Operation);
  }

  void read(const Known &Address, bool MayWrite, StringRef Operation) {
    Declared &Variable = *Address.Of;
    Variable.Read.insert(Address.Components);
    if (mayRepeat())
      Variable.ReadInLoop.insert(Address.Components);
    if (Operation.starts_with("fir.load "))
      JustRead.insert(Address.Shape);
    else if (Operation.starts_with("fir.call "))
      ++Variable.Writes;
    for (const auto &[Part, Write] : Variable.Doubtful)
      if (overlap(Part, Address.Components))
        Variable.Reused = Write;
    Variable.IsReadFirst |= Variable.Written.empty() && !Counters.empty();
    if (MayWrite && Variable.IsCopied)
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
    checkItems(Operation, LastLine);
    for (const Declared &Each : drop_begin(Variables, FirstOfRegion))
      if (Each.isSuspect())
        judge(Each, Source.of(LastLine));
  }

  void judge(const Declared &Variable, StringRef Statement) {
    const StringRef Name = Variable.name();
    auto IsListedIn = [&](StringRef Clause) {
      return says(Statement, Clause + " *\\(([^)]*[^a-z0-9_)])?" + Regex::escape(Name));
    };
    if (Variable.IsCopied && !Variable.Written.empty() && !IsListedIn("firstprivate"))
      refuse(Variable.Written.begin()->second,
             "this writes '" + Name +
                 "', which flang makes private in a file that has private variables on a target "
                 "construct; name it in a 'map' clause");
    if (!isConcurrent(Statement) || IsListedIn("shared"))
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
  std::set<size_t> JustRead; ///< The shapes of the addresses loaded on every way to this line.
  bool HasJumps = false;     ///< In the latest shared loop.
  StringMap<unsigned> Unset; ///< The counters that lack their last values, with their loops' lines.
};

} // namespace

Error refuseHazards(StringRef Fir) {
  const std::string Problem =
      Fir.contains("omp.target") || Fir.contains("omp.loop_nest ") ? Search().find(Fir) : "";
  return Problem.empty() ? Error::success() : createStringError(Problem);
}

} // namespace ferry::flang
