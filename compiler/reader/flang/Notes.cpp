#include "compiler/reader/flang/Notes.h"

#include "compiler/reader/flang/Components.h"
#include "compiler/reader/flang/Statements.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ferry::flang {
namespace {

/// Of an operation whose last line is Text, with `loc("a.f90":4:9)` or a list of such places.
Place placeIn(StringRef Text) {
  const auto [Path, Numbers] = Text.split("loc(").second.split("\":");
  Place At{sys::path::filename(Path.rsplit('"').second).str()};
  StringRef Rest = Numbers;
  if (!Rest.consumeInteger(10, At.Line) && Rest.consume_front(":"))
    Rest.consumeInteger(10, At.Column);
  return At;
}

/// The values in a list such as `map_entries(%1 -> %arg5, %2 -> %arg6 : types)`.
SmallVector<StringRef> valuesOf(StringRef Operation, StringRef List) {
  SmallVector<StringRef> Values;
  for (const StringRef Each : split(between(Operation, List, " :"), ", "))
    if (!Each.empty())
      Values.push_back(Each.split(' ').first);
  return Values;
}

/// 0 unless Type begins as i32, f64, complex<f32> or !fir.logical<4> do.
unsigned bytesOfNumber(StringRef Type) {
  unsigned Size = 0;
  if (Type.consume_front("complex<"))
    return 2 * bytesOfNumber(Type);
  if (Type.consume_front("!fir.logical<"))
    return Type.consumeInteger(10, Size) ? 0 : Size;
  Type = Type.substr(1);
  return Type.consumeInteger(10, Size) ? 0 : Size / 8;
}

Variable readVariable(StringRef Map) {
  Variable Read{nameOfItem(Map).str()};
  if (StringRef(Read.Name).starts_with("_Q"))
    Read.Name = StringRef(Read.Name).rsplit('E').second.str();
  StringRef Type = Map.split(" : ").second;
  Read.HoldsOnlyNumbers = !Type.contains("!fir.type<") && !Type.contains("none");
  Read.HasMapper = Map.contains(" mapper(@");
  Read.IsByCopy = Map.contains("capture(ByCopy)");
  Read.IsString = Type.starts_with("!fir.ref<!fir.char<");
  Read.NumberBytes = bytesOfNumber(Type.split('<').second);
  if (Type.starts_with("!fir.ref<!fir.type<") && Map.contains("map_clauses(implicit") &&
      Map.contains("partial_map = true"))
    Read.PartlyMappedType = between(Type, "!fir.type<", "{");
  if (!Type.consume_front("!fir.ref<!fir.box<"))
    return Read;
  Read.IsAllocatable = Type.consume_front("!fir.heap<");
  Type.consume_front("!fir.ptr<");
  Type.consume_front("!fir.array<");
  while (Type.consume_front("?x"))
    ++Read.Rank;
  Read.IsOfDerivedType = Type.starts_with("!fir.type<");
  if (!isDigit(Type.front()) && !Type.starts_with("*") && !Type.starts_with("none"))
    Read.DescriptorBytes = 24 + 24 * Read.Rank + (Read.IsOfDerivedType ? 16 : 0);
  return Read;
}

/// The driver writes such constructs.
bool onlyMakesMapper(StringRef Operation) { return Operation.contains(" if(%false"); }

class Reader {
public:
  Notes run(StringRef Fir) {
    for (const StringRef Line : split(Fir, '\n'))
      readLine(Line.trim());
    Found.WantedMappers += Named.wantedMappers();
    for (DataConstruct &Each : Found.WithMappers)
      Each.Yielding = Named.namedInPieces(Each.Text);
    return std::move(Found);
  }

private:
  void readLine(StringRef Line) {
    if (Line.starts_with("}") && !Open.empty()) {
      if (!Line.ends_with("{"))
        close(Open.pop_back_val(), Line);
      return;
    }
    if (any_of(Open, [](StringRef Outer) { return Outer.starts_with("omp.target "); }))
      noteUses(Line);
    if (Line.ends_with("{"))
      Open.push_back(Line);
    Found.HasWorkshare |=
        Line.starts_with("omp.workshare") || Line.starts_with("omp.workdistribute");
    if (Line.starts_with("omp.target") && !Line.ends_with("{"))
      noteComponents(Line, Line);
    if (Line.starts_with("omp.target_update "))
      readUpdate(Line);
    if (Line.starts_with("omp.target_enter_data ") || Line.starts_with("omp.target_exit_data "))
      readData(Line, placeIn(Line));
    if (Line.starts_with("func.func ") || Line.starts_with("fir.global "))
      readSymbol(Line);
    else if (Line.contains("{uniq_name = \"ctor.temp\"}") && !Line.contains("!fir.heap"))
      Found.PlainConstructors.insert(placeIn(Line));
    else if (Line.contains(" = fir.load ") && Line.contains(": !fir.llvm_ptr<!fir.ref<!fir.array<"))
      Unboxed = valuesIn(Line).front();
    else if (const auto [Result, Operation] = Line.split(" = ");
             Operation.starts_with("omp.map.info ")) {
      Maps[Result] = Operation;
      const Variable Item = readVariable(Operation);
      Found.HoldsOnlyNumbers.try_emplace(Item.Name, true).first->second &= Item.HoldsOnlyNumbers;
      if (Operation.contains("var_ptr(%" + Unboxed.str() + " ") ||
          (Item.Rank && !Item.IsAllocatable))
        Found.MayHaveGaps.emplace(Procedure, Item.Name);
      Found.HasSectionOfRankThree |= nameOfItem(Operation).count(',') >= 2;
    }
  }

  void noteUses(StringRef Line) {
    const auto [Result, Operation] = Line.split(" = ");
    PassesObjects |= (Line.contains("fir.call ") || Line.starts_with("hlfir.assign ")) &&
                     holdsAllocatables(Line);
    if (Operation.starts_with("hlfir.declare "))
      Attributes[valuesIn(Operation).front()] = between(Operation, "var_attrs<", ">");
    StringRef Before;
    for (const StringRef Word : split(Line, ' ')) {
      for (const StringRef Value : valuesIn(Word)) {
        if (Before == "hlfir.declare")
          Declared[Value] = Result.drop_front().split(':').first;
        else if (!(Word == Result && Operation.starts_with("hlfir.declare ")) &&
                 (!Before.contains("_private_") || Before.contains("_firstprivate_")))
          Used.insert(Value);
      }
      Before = Word;
    }
  }

  void readSymbol(StringRef Line) {
    StringRef Symbol =
        Line.split('@').second.take_until([](char Each) { return Each == '(' || Each == ' '; });
    // An external procedure will lose its prefix, and by default gain an underscore.
    const bool IsExternal = Symbol.consume_front("_QP");
    if (Line.starts_with("func.func "))
      Procedure = Symbol.rtrim('_');
    const StringRef Directive = between(Line, "#omp.declaretarget<", ">");
    if (Directive.empty() || Directive.contains("(host)"))
      return;
    (Directive.contains("(link)") ? Found.Linked : Found.ForDevice).insert(Symbol);
    if (IsExternal)
      Found.ForDevice.insert((Symbol + "_").str());
  }

  void close(StringRef Operation, StringRef LastLine) {
    const Place At = placeIn(LastLine);
    if (Operation.starts_with("omp.target"))
      noteComponents(Operation, LastLine);
    if (Operation.starts_with("omp.target "))
      Found.Targets[{Procedure.str(), At.Line}]
          .emplace_back(readTarget(Operation, At))
          .IsConcurrent |= isConcurrent(Source.of(LastLine));
    if (Operation.starts_with("omp.target_data "))
      readData(Operation, At);
    for (const StringRef List : {" use_device_addr(", " use_device_ptr("})
      for (const StringRef Each : valuesOf(Operation, List))
        if (const Variable Used = readVariable(Maps.lookup(Each)); Used.DescriptorBytes)
          Found.DeviceDescriptors.emplace(Procedure, StringRef(Used.Name).split('(').first);
    if (Operation.starts_with("omp.wsloop "))
      Found.Loops[At] = {Open.back().starts_with("omp.distribute "),
                         Operation.contains(" schedule(static")};
    else if (Operation.starts_with("omp.distribute ") || Operation.starts_with("omp.sections "))
      Found.Loops.try_emplace(At);
  }

  /// Entries that follow each other go together, and so do exits. The driver writes some updates as
  /// those.
  void noteComponents(StringRef Operation, StringRef LastLine) {
    if (onlyMakesMapper(Operation))
      return;
    const auto Items = map_to_vector(valuesOf(Operation, " map_entries("),
                                     [&](StringRef Each) { return Maps.lookup(Each); });
    const StringRef Name = Operation.split(' ').first;
    const bool IsOneWay = Name == "omp.target_enter_data" || Name == "omp.target_exit_data";
    const bool IsUpdate = Name == "omp.target_update" ||
                          (IsOneWay && any_of(Items, [](StringRef Each) {
                             return between(Each, "map_clauses(", ")").contains("ompx_hold");
                           }));
    if (!IsUpdate)
      Group += std::exchange(Latest, {Procedure, Name}) != std::pair(Procedure, Name) || !IsOneWay;
    Named.note(IsUpdate ? 0 : Group, LastLine, Items);
  }

  void wantMapper(const Place &At, const Twine &For) {
    Found.WantedMappers += (Twine(At.Line) + ":" + At.File + "/" + For + "\n").str();
  }

  void readData(StringRef Operation, const Place &At) {
    DataConstruct Read{
        Procedure.str(), Operation.starts_with("omp.target_exit"), {}, At, Operation, {}};
    bool HasMapper = false;
    for (const StringRef Each : valuesOf(Operation, " map_entries(")) {
      Read.Items.insert(nameOfItem(Maps.lookup(Each)));
      HasMapper |= Maps.lookup(Each).contains(" mapper(@");
    }
    if (HasMapper && !onlyMakesMapper(Operation))
      Found.WithMappers.push_back(std::move(Read));
  }

  void readUpdate(StringRef Operation) {
    const Place At = placeIn(Operation);
    for (const StringRef Each : valuesOf(Operation, " map_entries("))
      if (const StringRef Map = Maps.lookup(Each), Name = nameOfItem(Map);
          !Name.empty() && !Map.contains("partial_map") &&
          Map.split("!fir.type<").second.split(") map_clauses").first.contains(":!fir.box<"))
        wantMapper(At, Name);
  }

  /// Whether flang maps it without allocatable components that the region may use.
  bool lacksMapper(StringRef Map) const {
    const auto HasMapper = [&](StringRef Each) { return Maps.lookup(Each).contains(" mapper(@"); };
    const auto IsDeep = [&](StringRef Each) {
      return holdsAllocatables(Maps.lookup(Each).split(" : ").second.split(", ").first);
    };
    const SmallVector<StringRef> Members = valuesOf(Map, " members(");
    return between(Map, "map_clauses(", ")").contains("implicit") &&
           holdsAllocatables(Map.split(") map_clauses").first) && !Map.contains(" mapper(@") &&
           none_of(Members, HasMapper) &&
           (PassesObjects || !Map.contains("partial_map = true") || any_of(Members, IsDeep));
  }

  Target readTarget(StringRef Operation, const Place &At) {
    SmallVector<StringRef> Entries = valuesOf(Operation, " map_entries(");
    append_range(Entries, valuesOf(Operation, " has_device_addr("));
    StringSet<> Members;
    for (const StringRef Each : Entries)
      Members.insert_range(valuesOf(Maps.lookup(Each), " members("));
    Target Read;
    for (const StringRef Each : drop_begin(split(Operation, "[map_idx=")))
      if (unsigned Index = 0;
          Operation.contains(" nowait ") && to_integer(Each.split(']').first, Index))
        Read.DefersPrivateCopy |= Maps.lookup(Entries[Index]).contains("capture(ByRef)");
    for (const StringRef Each : Entries) {
      if (!Members.contains(Each)) {
        const StringRef Inside = Operation.split((Each + " -> %").str()).second.take_while(isAlnum);
        Read.Mapped.push_back(readVariable(Maps.lookup(Each)));
        Read.Mapped.back().NamesMembers =
            any_of(valuesOf(Maps.lookup(Each), " members("), [&](StringRef Member) {
              const StringRef Name = nameOfItem(Maps.lookup(Member));
              return !Name.empty() && !Name.ends_with(".implicit_map");
            });
        if (const std::string &Name = Read.Mapped.back().Name;
            !Name.empty() && lacksMapper(Maps.lookup(Each)))
          wantMapper(At, Name);
        Read.Mapped.back().IsTarget = Attributes.lookup(Inside).contains("target");
        Read.Mapped.back().IsOptional = Attributes.lookup(Inside).contains("optional");
        Read.Mapped.back().IsOnlyPrivate =
            Declared.contains(Inside) && !Used.contains(Inside) && !Used.contains(Declared[Inside]);
      }
      // Only the pass that makes a region of `do concurrent` leaves names mangled.
      Read.IsConcurrent |= Maps.lookup(Each).contains("{name = \"_Q");
    }
    Declared.clear();
    Used.clear();
    Attributes.clear();
    PassesObjects = false;
    return Read;
  }

  Notes Found;
  Statements Source;
  Components Named;
  unsigned Group = 0;
  std::pair<StringRef, StringRef> Latest; ///< The procedure and the kind of that group.
  SmallVector<StringRef> Open;            ///< The first lines of the operations around this one.
  StringRef Procedure;
  StringRef Unboxed; ///< The latest address that was taken from an argument's descriptor.
  StringMap<StringRef> Maps;
  // In this target region:
  StringMap<StringRef> Declared;   ///< The variable that is declared for each value.
  StringMap<StringRef> Attributes; ///< Of those variables.
  bool PassesObjects = false;      ///< Or assigns them, and they have allocatable components.
  StringSet<> Used;                ///< The values that more than that and `private` clauses name.
};

} // namespace

SmallVector<StringRef> valuesIn(StringRef Text) {
  SmallVector<StringRef> Names;
  for (const StringRef Rest : drop_begin(split(Text, '%')))
    Names.push_back(Rest.take_while([](char Each) { return isAlnum(Each) || Each == '_'; }));
  return Names;
}

Place Place::of(const DILocation *At) {
  return At ? Place{sys::path::filename(At->getFilename()).str(), At->getLine(), At->getColumn()}
            : Place{};
}

bool Notes::matter() const {
  return !Targets.empty() || !ForDevice.empty() ||
         any_of(make_second_range(Loops), std::mem_fn(&Loop::IsCombined));
}

Notes Notes::read(StringRef Fir) { return Reader().run(Fir); }

} // namespace ferry::flang
