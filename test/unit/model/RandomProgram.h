/// \file
/// Makes up a program's memory and constructs. Each construct is written twice: as list items for
/// the model, and as the arrays that Clang would emit for Ferry.
#ifndef FERRY_TEST_MODEL_RANDOMPROGRAM_H
#define FERRY_TEST_MODEL_RANDOMPROGRAM_H

#include "test/unit/host/FakeProgram.h"
#include "test/unit/model/Model.h"

#include <algorithm>
#include <random>

namespace ferry::model {

enum class Directive { Target, TargetData, EnterData, EndData, ExitData, Update };

/// A kernel's argument is the device's address for Base, in the block that holds Storage.
struct Parameter {
  size_t Base;
  Range Storage;
};

struct Construct {
  Directive Kind;
  bool Hold = false;
  Items List;
  std::vector<test::Clause> Emitted;
  std::vector<Parameter> Parameters;

  Phase phase() const {
    if (Kind == Directive::Update)
      return Phase::Update;
    return Kind < Directive::EndData ? Phase::Entry : Phase::Exit;
  }
  /// The end of this `target data` region. `present` is checked only at its start.
  Construct end() const {
    Construct End = *this;
    End.Kind = Directive::EndData;
    for (Item &Each : End.List)
      Each.Type.Present = false;
    for (test::Clause &Each : End.Emitted)
      Each.Flags &= ~MapPresent;
    return End;
  }
};

/// Memory holds, without gaps: a struct of rows, rows whose pointers stand for global ones, and
/// arrays of cells. A row points to a slot, which is half an array.
class RandomProgram {
public:
  static constexpr size_t RowBytes = sizeof(test::Row), StructRows = 4, Rows = 6;
  static constexpr size_t ArraysBegin = Rows * RowBytes;
  static constexpr size_t Slots = 6, CellsPerSlot = sizeof(int);

  explicit RandomProgram(uint64_t Seed)
      : Random(Seed), CellBytes(pickCellBytes()), UsesAttach(oneIn(2)),
        Memory(ArraysBegin + Slots * slotBytes()) {
    for (size_t Row = 0; Row < Rows; ++Row)
      Targets[Row] = ArraysBegin + (oneIn(4) ? below(Slots) : Row) * slotBytes();
  }

  /// Not a standard distribution, whose results differ between libraries.
  size_t below(size_t Limit) { return Random() % Limit; }
  bool oneIn(size_t Count) { return below(Count) == 0; }

  uint8_t *memory() { return Memory.data(); }
  size_t size() const { return Memory.size(); }
  size_t targetOf(size_t Pointer) const { return Targets[Pointer / RowBytes]; }
  void movePointer() {
    size_t Row = below(Rows);
    Targets[Row] = ArraysBegin + below(Slots) * slotBytes();
  }
  /// Gives the rows their lengths and pointers, whatever has been copied over them.
  void writeRows() {
    auto *Each = reinterpret_cast<test::Row *>(memory());
    for (size_t Target : Targets) {
      Each->Length = CellBytes;
      Each++->Values = reinterpret_cast<int *>(memory() + Target);
    }
  }

  /// The construct may not conform. Many of its sections lie in the blocks that State has.
  Construct construct(Directive Kind, const Model &State) {
    Made = {.Kind = Kind, .Hold = Kind <= Directive::TargetData && oneIn(4)};
    UpdatesDevice = oneIn(2);
    for (size_t Left = 1 + below(3); Left > 0; --Left)
      addClause(State);
    std::ranges::stable_partition(Made.List, [](const Item &Each) { return !Each.IsStandIn; });
    return std::move(Made);
  }
  /// Takes one hold off a block, or else deletes it.
  Construct removal(const Block &Victim) {
    bool Hold = Victim.Holds > 0;
    Made = {.Kind = Hold ? Directive::EndData : Directive::ExitData, .Hold = Hold};
    addSection(Victim.Storage.Begin, Victim.Storage, {.From = Hold, .Delete = !Hold});
    return std::move(Made);
  }

private:
  static size_t pointerOf(size_t Row) { return Row * RowBytes + offsetof(test::Row, Values); }
  size_t slotBytes() const { return CellsPerSlot * CellBytes; }

  /// The larger cells put sections on both sides of the limits of parcels and of packing.
  size_t pickCellBytes() {
    if (oneIn(200))
      return 17000;
    return oneIn(16) ? 500 + below(600) : 1 + below(12);
  }

  MapType pickType() {
    MapType Type{.To = !oneIn(3), .From = !oneIn(3), .Always = oneIn(4), .Present = oneIn(10)};
    if (Made.Kind == Directive::Update)
      return {.To = UpdatesDevice, .From = !UpdatesDevice, .Present = Type.Present};
    Type.To &= Made.Kind != Directive::ExitData;
    Type.From &= Made.Kind != Directive::EnterData;
    Type.Delete = Made.Kind == Directive::ExitData && !Type.From && oneIn(2);
    return Type;
  }

  /// All of Whole, or some of its units in a row.
  Range pickPart(Range Whole, size_t Unit) {
    if (oneIn(2))
      return Whole;
    size_t Count = Whole.size() / Unit, First = below(Count);
    return {Whole.Begin + First * Unit, Whole.Begin + (First + 1 + below(Count - First)) * Unit};
  }

  void addClause(const Model &State) {
    switch (below(10)) {
    case 0:
    case 1:
      return addMembers();
    case 2:
      return addMapper();
    case 3:
      return addGlobalPointee();
    case 4:
      return addSection(0, pickPart({0, StructRows * RowBytes}, RowBytes), pickType());
    case 5:
      return addPointer();
    case 6:
      return addArraySection();
    default:
      return State.Blocks.empty() ? addArraySection() : addPartOfBlock(State);
    }
  }

  void addArraySection() {
    size_t Array = ArraysBegin + below(Slots / 2) * 2 * slotBytes();
    Range Storage = pickPart({Array, Array + 2 * slotBytes()}, CellBytes);
    addSection(Array, Storage, pickType());
  }

  void addPartOfBlock(const Model &State) {
    Range Whole = std::next(State.Blocks.begin(), below(State.Blocks.size()))->Storage;
    Range Storage = Whole.Begin < ArraysBegin ? Whole : pickPart(Whole, CellBytes);
    addSection(Whole.Begin, Storage, pickType());
  }

  /// A pointer that a region uses without a clause, or else map(pointer).
  void addPointer() {
    if (Made.Kind != Directive::Target) {
      size_t Pointer = pointerOf(StructRows + below(Rows - StructRows));
      return addSection(Pointer, pointerAt(Pointer), pickType());
    }
    size_t Value =
        oneIn(3) ? below(StructRows * RowBytes) : ArraysBegin + below(Slots * slotBytes());
    Made.Emitted.push_back({memory() + Value, memory() + Value, 0, MapParameter | MapImplicit});
    Made.Parameters.push_back({Value, {Value, Value + 1}});
  }

  void addSection(size_t Base, Range Storage, MapType Type) {
    Made.List.push_back({Storage, Type});
    emit(Base, Storage, flagsOf(Type) | parameter(Base, Storage));
  }

  /// map(mapper: rows[first:count]), which maps each row and its slot.
  void addMapper() {
    Range Storage = pickPart({0, StructRows * RowBytes}, RowBytes);
    MapType Type = pickType();
    addSection(0, Storage, Type);
    Made.Emitted.back().Mapper = test::mapRows;
    Type.Present = false;
    for (size_t Row = Storage.Begin / RowBytes; Row < Storage.End / RowBytes; ++Row)
      Made.List.push_back({{Targets[Row], Targets[Row] + slotBytes()}, Type, pointerOf(Row), true});
  }

  /// map(global[first:count]). PTR_AND_OBJ also gives the pointer itself storage.
  void addGlobalPointee() {
    size_t Pointer = pointerOf(StructRows + below(Rows - StructRows));
    MapType Type = pickType();
    if (!UsesAttach && Made.Kind != Directive::Update)
      Made.List.push_back(
          {.Storage = pointerAt(Pointer), .Type = {.Delete = Type.Delete}, .IsStandIn = true});
    addPointee(Pointer, Type, 0);
  }

  void addPointee(size_t Pointer, MapType Type, uint64_t MemberOf) {
    size_t Target = targetOf(Pointer);
    Range Storage = pickPart({Target, Target + slotBytes()}, CellBytes);
    Made.List.push_back({Storage, Type, Pointer, !UsesAttach});
    uint64_t Flags = flagsOf(Type) | (MemberOf ? MemberOf : parameter(Target, Storage));
    if (!UsesAttach)
      return emit(Pointer, Storage, Flags | MapPointerAndObject);
    emit(Target, Storage, Flags);
    if (Made.phase() == Phase::Entry)
      emit(Pointer, pointerAt(Storage.Begin), MapAttach);
  }

  /// Some of map(s.row.length, s.row.values, s.row.values[first:count]) for a run of rows.
  void addMembers() {
    Range Run = pickPart({0, StructRows}, 1);
    std::vector<Range> Fields, Pointers;
    for (size_t Row = Run.Begin; Row < Run.End; ++Row) {
      if (oneIn(2))
        Fields.push_back({Row * RowBytes, Row * RowBytes + sizeof(int)});
      if (oneIn(3))
        Fields.push_back(pointerAt(pointerOf(Row)));
      if (oneIn(2))
        Pointers.push_back(pointerAt(pointerOf(Row)));
    }

    std::vector<Range> Spanned = Fields;
    if (!UsesAttach)
      Spanned.insert(Spanned.end(), Pointers.begin(), Pointers.end());
    bool Present = oneIn(10);
    uint64_t MemberOf = Spanned.empty() ? 0 : addSpan(Spanned, Present);
    auto PickType = [&] {
      MapType Type = pickType();
      Type.Present = Present;
      return Type;
    };
    for (Range Field : Fields) {
      Made.List.push_back({Field, PickType()});
      emit(0, Field, flagsOf(Made.List.back().Type) | MemberOf);
    }
    for (Range Pointer : Pointers)
      addPointee(Pointer.Begin, PickType(), UsesAttach ? 0 : MemberOf);
  }

  /// Returns the flag for its members.
  uint64_t addSpan(const std::vector<Range> &Members, bool Present) {
    Range Span = Members.front();
    for (Range Each : Members)
      Span = {std::min(Span.Begin, Each.Begin), std::max(Span.End, Each.End)};
    addSection(0, Span, {.Present = Present});
    Made.List.back().IsSpan = true;
    return test::memberOf(Made.Emitted.size() - 1);
  }

  uint64_t parameter(size_t Base, Range Storage) {
    if (Made.Kind != Directive::Target)
      return 0;
    Made.Parameters.push_back({Base, Storage});
    return MapParameter;
  }

  uint64_t flagsOf(MapType Type) const {
    return Type.To * MapTo | Type.From * MapFrom | Type.Delete * MapDelete |
           Type.Always * MapAlways | Type.Present * MapPresent | Made.Hold * MapHold;
  }

  void emit(size_t Base, Range Storage, uint64_t Flags) {
    Made.Emitted.push_back({memory() + Base, memory() + Storage.Begin, Storage.size(), Flags});
  }

  std::mt19937_64 Random;
  size_t CellBytes;
  bool UsesAttach; ///< As Clang 22 does, in place of Clang 19's PTR_AND_OBJ.
  std::vector<uint8_t> Memory;
  size_t Targets[Rows];
  Construct Made{};
  bool UpdatesDevice = false;
};

} // namespace ferry::model

#endif // FERRY_TEST_MODEL_RANDOMPROGRAM_H
