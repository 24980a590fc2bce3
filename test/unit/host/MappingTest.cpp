#include "abi/SectionAbi.h"
#include "test/unit/host/HostFixture.h"

#include <algorithm>
#include <numeric>

namespace ferry::test {
namespace {

using Rules = WithAndWithoutTricks;
FERRY_FOR_ALL_TRICKS(Rules);

TEST_P(Rules, OnlyTheFirstEntryAndTheLastExitCopy) {
  int Value = 1;
  Maps Both{whole(Value, MapToFrom)};
  Both.enter();
  Value = 2;
  Both.enter();
  EXPECT_EQ(onDevice(Value), 1);
  Both.exit();
  EXPECT_EQ(Value, 2);
  Both.exit();
  EXPECT_EQ(Value, 1);
  EXPECT_EQ(mappings(), 0U);
}

TEST_P(Rules, AlwaysCopiesWhatIsPresent) {
  int Value = 1;
  Maps{whole(Value, MapTo)}.enter();
  Value = 2;
  Maps{whole(Value, MapToFrom | MapAlways | MapParameter)}.launch(
      kernel([](const KernelCall &Call) { *Call.pointer<int>(0) *= 10; }));
  EXPECT_EQ(Value, 20);
  EXPECT_TRUE(isPresent(&Value));
}

TEST_P(Rules, DeleteDropsAllReferencesButNoHold) {
  int Value = 1;
  Maps Plain{whole(Value, MapTo)}, Held{whole(Value, MapHold)};
  Plain.enter();
  Plain.enter();
  Held.enter();
  Maps{whole(Value, MapDelete)}.exit();
  EXPECT_TRUE(isPresent(&Value));
  Held.exit();
  EXPECT_FALSE(isPresent(&Value));
}

TEST_P(Rules, ItemsAreCopiesAndTheirNeighboursAreUntouched) {
  char Bytes[12] = "abcdefghijk";
  Maps{section(Bytes, 1, 3, MapToFrom | MapParameter), section(Bytes, 4, 2, MapTo | MapParameter),
       section(Bytes, 7, 3, MapFrom | MapParameter),
       section(Bytes, 10, 1, MapPrivate | MapTo | MapParameter)}
      .launch(kernel([&](const KernelCall &Call) {
        Call.pointer<char>(0)[2] = Call.pointer<char>(1)[5];
        std::fill_n(Call.pointer<char>(2) + 7, 3, Call.pointer<char>(3)[10]);
        Call.pointer<char>(1)[4] = Call.pointer<char>(3)[10] = '!';
        Bytes[6] = 'G';
      }));
  EXPECT_STREQ(Bytes, "abfdefGkkkk");
  EXPECT_EQ(mappings(), 0U);
}

TEST_P(Rules, ItemsKeepTheirAlignment) {
  struct alignas(256) Aligned {
    char Head[24];
    char Rest[1 << 17];
  };
  static Aligned Small, Large;
  char Odd = 0;
  auto Check = kernel([](const KernelCall &Call) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(Call.Arguments[1]) % alignof(Aligned), 0U);
  });
  for (auto [Object, Size] : {std::pair(&Small, 8), std::pair(&Large, 1 << 17)})
    EXPECT_TRUE((Maps{whole(Odd, MapTo | MapParameter),
                      {Object, Object->Rest, size_t(Size), MapTo | MapParameter}}
                     .launch(Check)));
}

TEST_P(Rules, PointersFindTheirArraysAndOthersKeepTheirValue) {
  int Array[8] = {}, Unmapped[1];
  Maps{section(Array, 2, 4, MapTo)}.enter();
  Maps{section(Array, 0, 0, MapImplicit | MapParameter),
       section(Unmapped, 0, 0, MapImplicit | MapParameter),
       {Array, Array, 8, MapLiteral | MapParameter}}
      .launch(kernel([&](const KernelCall &Call) {
        EXPECT_EQ(Call.Arguments, (std::vector<void *>{&onDevice(Array[2]) - 2, Unmapped, Array}));
      }));
  Maps Use{section(Array, 0, 0, MapReturn)};
  Use.enter();
  EXPECT_EQ(Use.Bases[0], &onDevice(Array[2]) - 2);
}

TEST_P(Rules, AnImplicitMapUsesThePartThatIsPresent) {
  int Array[8] = {0, 1, 2, 3};
  Maps{section(Array, 2, 2, MapTo)}.enter();
  Maps{whole(Array, MapToFrom | MapImplicit | MapParameter)}.launch(
      kernel([](const KernelCall &Call) { Call.pointer<int>(0)[3] += 10; }));
  EXPECT_EQ(onDevice(Array[3]), 13);
  EXPECT_EQ(mappings(), 1U);
}

TEST_P(Rules, AttachedPointersKeepTheirValueOnEachSide) {
  int Values[2] = {1, 2};
  Row Owner{2, Values};
  const std::vector<Clause> AsClang19{
      {&Owner, &Owner.Values, 8, 0},
      {&Owner.Values, Values, 8, memberOf(0) | MapPointerAndObject | MapTo}};
  const std::vector<Clause> AsClang22{section(Values, 0, 2, MapTo),
                                      {&Owner.Values, Values, 8, MapAttach}};
  for (Maps Pointee : {AsClang19, AsClang22}) {
    Maps{whole(Owner, MapTo)}.enter();
    Pointee.enter();
    Maps{whole(Owner, MapTo)}.update();
    EXPECT_EQ(onDevice(Owner).Values, onDevice(Values));
    onDevice(Owner).Length = Owner.Length + 1;
    Maps{whole(Owner, MapFrom)}.update();
    EXPECT_EQ(Owner.Values, Values);
    EXPECT_EQ(Owner.Length, onDevice(Owner).Length);
    Pointee.exit();
    Maps{whole(Owner, 0)}.exit();
    EXPECT_EQ(mappings(), 0U);
  }
}

TEST_P(Rules, AGlobalPointerIsMappedOnlyAsLongAsItsSection) {
  int Values[4] = {1, 2, 3, 4}, *Pointer = Values;
  Maps Section{{&Pointer, Values + 1, 8, MapPointerAndObject | MapTo}};
  Section.enter();
  EXPECT_EQ(onDevice(Pointer)[2], 3);
  Section.exit();
  EXPECT_EQ(mappings(), 0U);
}

TEST_P(Rules, ALambdasCapturesAreTranslated) {
  int Value = 5, *Closure = &Value;
  auto Increment = kernel([&](const KernelCall &Call) {
    EXPECT_NE(*Call.pointer<int *>(0), &Value);
    ++**Call.pointer<int *>(0);
  });
  // As Clang passes a variable, and as it passes `this`.
  for (void *Captured : std::initializer_list<void *>{&Value, &Closure})
    Maps{whole(Closure, MapPrivate | MapTo | MapParameter),
         {&Closure, Captured, 4, memberOf(0) | MapLiteral | MapPointerAndObject | MapImplicit},
         whole(Value, MapToFrom)}
        .launch(Increment);
  EXPECT_EQ(Value, 7);
}

TEST_P(Rules, MappersCopyDeeplyAtAnySize) {
  size_t Count = 0;
  auto Increment = kernel([&](const KernelCall &Call) {
    for (Row &Each : std::span(Call.pointer<Row>(0), Count))
      for (int &Value : std::span(Each.Values, Each.Length))
        ++Value;
  });
  // Alone, as a parcel, empty, past MapMemberOf's 16 bits and the staging window, and unpacked.
  for (auto [Rows, Length] : {std::pair(1, 3), {4, 3}, {3, 0}, {23000, 50}, {3, 40000}}) {
    Matrix Data(Count = Rows, Length);
    ASSERT_TRUE(Maps{Data.clause(MapToFrom | MapParameter)}.launch(Increment));
    EXPECT_EQ(std::ranges::count(Data.Cells, 2), Rows * Length);
    EXPECT_EQ(std::ranges::count(Data.Cells, Matrix::Gap), Rows);
    EXPECT_EQ(Data.Rows.back().Values, &Data.Cells.back() - Length);
    EXPECT_EQ(mappings(), 0U);
  }
}

TEST_P(Rules, DeleteReachesThroughAMapper) {
  Matrix Data(3, 3);
  Maps{Data.clause(MapTo)}.enter();
  Maps{Data.clause(MapTo)}.enter();
  Maps{Data.clause(MapDelete)}.exit();
  EXPECT_EQ(mappings(), 0U);
}

TEST_P(Rules, AnItemOutlivesThoseItWasPackedWith) {
  int First = 1, Second = 2, Later[2] = {};
  Maps{whole(First, MapTo), whole(Second, MapTo)}.enter();
  Maps{whole(First, 0)}.exit();
  Maps{whole(Later, MapTo)}.enter();
  EXPECT_EQ(onDevice(Second), 2);
}

TEST_P(Rules, ALongArrayWithAnAttachedPointerMovesWhole) {
  std::vector<uintptr_t> Words(1200000);
  std::iota(Words.begin(), Words.end(), 0);
  int Value = 0;
  uintptr_t &Pointer = Words[700000] = reinterpret_cast<uintptr_t>(&Value);
  const std::vector<uintptr_t> Before = Words;
  Maps Both{section(Words.data(), 0, Words.size(), MapToFrom),
            whole(Value, MapTo),
            {&Pointer, &Value, 8, MapAttach}};
  Both.enter();
  EXPECT_EQ(onDevice(Pointer), reinterpret_cast<uintptr_t>(&onDevice(Value)));
  std::ranges::replace_if(Words, [&](uintptr_t Word) { return Word != Before[700000]; }, 0);
  Both.exit();
  EXPECT_TRUE(Words == Before);
}

TEST_P(Rules, AStridedUpdateMovesOnlyItsElements) {
  int Grid[4][6] = {};
  Maps{whole(Grid, MapTo)}.enter();
  std::fill_n(&Grid[0][0], 24, 1);
  uint64_t Section[] = {reinterpret_cast<uintptr_t>(&Grid[1][1]), 3, 2, 48, 2, 12, 1, 4};
  Maps{{Grid, Section, 0, MapStrided | MapDescribed | MapTo}}.update();
  auto &Copy = onDevice(Grid);
  EXPECT_EQ(std::accumulate(&Copy[0][0], &Copy[0][0] + 24, 0), 4);
  EXPECT_EQ(Copy[1][1] + Copy[1][4] + Copy[3][1] + Copy[3][4], 4);
}

using BadInput = HostFixture;

TEST_F(BadInput, PartialOverlapIsRejectedByName) {
  int Array[8] = {};
  Maps{{Array, Array, 16, MapTo, nullptr, ";a[0:4];app.c;1;1;;"}}.enter();
  Maps Wider{{Array, Array + 2, 16, MapTo, nullptr, ";a[2:4];app.c;1;1;;"}};
  EXPECT_STOPS(Wider.enter(), ".*device 0: cannot map 'a.2:4.*partly overlaps.*'a.0:4");
  EXPECT_STOPS(Wider.update(), ".*cannot update.*partly overlaps");
  EXPECT_STOPS(Wider.exit(), ".*cannot unmap.*partly overlaps");
}

TEST_F(BadInput, MembersWithoutANameTakeTheFirstOnes) {
  int Members[3] = {};
  Maps{{Members, Members, 8, 0, nullptr, ";unknown;unknown;0;0;;"},
       {Members, Members, 4, memberOf(0) | MapTo, nullptr, ";this->a;app.c;1;1;;"},
       {Members, Members + 1, 4, memberOf(0) | MapTo, nullptr, ";this->b;app.c;1;1;;"}}
      .enter();
  EXPECT_STOPS(Maps{whole(Members, MapTo)}.enter(), ".*members that start with 'this->a' .8 bytes");
}

TEST_F(BadInput, AnAbsentPresentItemIsRejected) {
  int Value = 0;
  Maps Absent{whole(Value, MapToFrom | MapPresent)};
  EXPECT_STOPS(Absent.enter(), ".*not present");
  EXPECT_STOPS(Absent.update(), ".*not present");
  EXPECT_STOPS(Absent.exit(), ".*not present");
  EXPECT_STOPS(Absent.launch(kernel([](const KernelCall &) {})), ".*not present");
}

TEST_F(BadInput, ASectionWithGapsNeedsThePassPlugin) {
  int Array[8] = {};
  uint64_t ClangsRecords[] = {0, 2, 12, 0, 1, 4};
  Maps Stepped{{Array, ClangsRecords, 2, MapStrided | MapTo}};
  EXPECT_STOPS(Stepped.update(), ".*section with gaps.*ferry-cc");
}

TEST_F(BadInput, ImpossibleSizesAreRejected) {
  char Byte = 0;
  EXPECT_STOPS((Maps{{&Byte, &Byte, size_t(-8), MapTo}}.enter()), ".*negative");
  EXPECT_STOPS((Maps{{&Byte, &Byte, size_t{1} << 40, 0}}.enter()), ".*cannot map.*memory");
}

TEST_F(BadInput, OnlyTheHostsNumberMayLieBeyondTheDevices) {
  int Value = 0;
  Maps{whole(Value, MapTo)}.enter(1);
  EXPECT_EQ(mappings(), 0U);
  EXPECT_STOPS(Maps{whole(Value, MapTo)}.enter(2), ".*device number 2 is out of range");
  EXPECT_STOPS(omp_target_alloc(8, -5), "omp_target_alloc: device number -5");
}

using Planning = HostFixture;

TEST_F(Planning, ADeepCopyIsOneRunWithItsPointersPatched) {
  int Values[3][4] = {};
  Row Rows[3];
  auto Address = [](const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); };
  Construct Work;
  Work.Items.push_back({Address(Rows), Address(Rows), sizeof Rows, MapTo});
  for (int Index = 0; Index < 3; ++Index)
    Work.Items.push_back({Address(Values[Index]), Address(Values[Index]), sizeof Values[0],
                          MapTo | MapPointerAndObject, Address(&Rows[Index].Values)});
  llvm::cantFail(planEntry(device().data().table(), device().hardware(), Work, EntryKind::Data));

  ASSERT_EQ(Work.Steps.Inbound.Runs.size(), 1U);
  const ferry::Run &Only = Work.Steps.Inbound.Runs[0];
  EXPECT_EQ(Only.Pieces.size(), 4U);
  ASSERT_EQ(Only.Patches.size(), 3U);
  EXPECT_EQ(Only.Patches[2].Device, Address(&onDevice(Rows[2].Values)));
  EXPECT_EQ(Only.Patches[2].Value, Address(&onDevice(Values[2])));
  EXPECT_EQ(Gpu.Uploads, 0);
}

} // namespace
} // namespace ferry::test
