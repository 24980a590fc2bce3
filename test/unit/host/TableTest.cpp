#include "libomptarget/image/Library.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/MappingTable.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <utility>

namespace ferry {
namespace {

using Model = std::map<uintptr_t, uintptr_t>;

void expectSameGap(AddressTree::Gap Found, const Model &Truth, uintptr_t Key) {
  auto Above = Truth.upper_bound(Key);
  ASSERT_EQ(Found.hasAbove(), Above != Truth.end());
  ASSERT_EQ(Found.hasBelow(), Above != Truth.begin());
  if (Found.hasAbove()) {
    ASSERT_EQ(Model::value_type(Found.keyAbove(), Found.valueAbove()), *Above);
  }
  if (Found.hasBelow()) {
    ASSERT_EQ(Model::value_type(Found.keyBelow(), Found.valueBelow()), *std::prev(Above));
  }
}

TEST(AddressTree, AgreesWithAnOrderedMapWhileItGrowsAndShrinks) {
  std::mt19937_64 Random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  AddressTree Tree;
  Model Truth;
  // Strides give ascending, descending and scattered runs.
  for (uintptr_t Stride : {1UL, -1UL, 7919UL, 2UL}) {
    uintptr_t Key = 0;
    for (bool Growing : {true, false})
      while (Growing ? Truth.size() < 20000 : !Truth.empty()) {
        Key = (Random() % 100 ? Key + Stride : Random()) % 200000;
        if (Truth.size() < 100 ? Growing : (Random() % 10 > 0) == Growing) {
          uintptr_t Value = Random() % 2;
          ASSERT_EQ(Tree.set(Key, Value), !Truth.contains(Key) || Truth[Key] != Value);
          Truth[Key] = Value;
        } else {
          auto Victim = Truth.lower_bound(std::min(Key, Truth.rbegin()->first));
          Tree.erase(Victim->first);
          Truth.erase(Victim);
        }
        ASSERT_EQ(Tree.size(), Truth.size());
        uintptr_t Far = Random() % 200000;
        ASSERT_NO_FATAL_FAILURE(expectSameGap(Tree.after(Key), Truth, Key));
        ASSERT_NO_FATAL_FAILURE(expectSameGap(std::as_const(Tree).after(Far), Truth, Far));
      }
  }
}

TEST(AddressTree, ErasesRangesWithinAndAcrossLeaves) {
  AddressTree Tree;
  Model Truth;
  for (uintptr_t Key = 0; Key < 30000; Key += 3)
    Tree.set(Key, Truth[Key] = Key);
  for (auto [Begin, End] : {std::pair<uintptr_t, uintptr_t>{4, 6},
                            {6, 7},
                            {100, 130},
                            {90, 20001},
                            {0, 50},
                            {0, 30000}}) {
    Tree.eraseRange(Begin, End);
    Truth.erase(Truth.lower_bound(Begin), Truth.lower_bound(End));
    ASSERT_EQ(Tree.size(), Truth.size());
    for (uintptr_t Key = 0; Key < 30000; ++Key)
      ASSERT_NO_FATAL_FAILURE(expectSameGap(Tree.after(Key), Truth, Key));
  }
}

TEST(AddressTree, WalksAllKeysInOrderAndTakesTheHighestAddress) {
  AddressTree Tree;
  for (uintptr_t Key = 5000; Key > 0; --Key)
    Tree.set(Key, Key);
  uintptr_t Seen = 0;
  for (AddressTree::Gap At = Tree.after(0); At.hasAbove(); At.advance())
    ASSERT_EQ(At.keyAbove(), ++Seen);
  EXPECT_EQ(Seen, 5000U);
  EXPECT_EQ(Tree.after(UINTPTR_MAX).keyBelow(), 5000U);
}

TEST(MappingTable, FindsOverlapsAndTheOwnersOfPointers) {
  MappingTable Table;
  Mapping &Low = Table.insert({.Begin = 100, .End = 200, .Base = 100});
  Mapping &Section = Table.insert({.Begin = 400, .End = 500, .Base = 300});
  EXPECT_EQ(Table.find(199, 1), &Low);
  EXPECT_EQ(Table.find(50, 51), &Low);
  EXPECT_EQ(Table.find(50, 50), nullptr);
  EXPECT_EQ(Table.find(200, 200), nullptr);
  EXPECT_EQ(Table.find(200, 0), nullptr);
  EXPECT_EQ(Table.find(300, 0), &Section);
  EXPECT_EQ(Table.find(300, 1), nullptr);
  Table.erase(Section);
  EXPECT_EQ(Table.find(450, 1), nullptr);
}

TEST(MappingTable, FindsTheEndOfAMappingOfAnySize) {
  for (size_t Size : {1UL, 65534UL, 65535UL, 65536UL, 1UL << 40}) {
    MappingTable Table;
    Mapping &Only = Table.insert({.Begin = 100, .End = 100 + Size, .Base = 100});
    const MappingTable &Shared = Table;
    EXPECT_EQ(Shared.find(99 + Size, 1), &Only) << Size;
    EXPECT_EQ(Shared.find(100 + Size, 1), nullptr) << Size;
  }
}

template <typename Entry> void expectOneOfEachKind(const std::vector<Entry> &Entries) {
  clang::Descriptor Source{0, nullptr, Entries.data(), Entries.data() + Entries.size()};
  Library Code(Source);
  EXPECT_EQ(Code.Requirements, clang::UnifiedSharedMemory);
  ASSERT_EQ(Code.Kernels.size(), 1U);
  EXPECT_STREQ(Code.Kernels.begin()->second, "kernel");
  ASSERT_EQ(Code.Variables.size(), 1U);
  EXPECT_STREQ(Code.Variables[0].Name, "variable");
  EXPECT_EQ(Code.Variables[0].Size, 4U);
}

TEST(Library, ReadsClang19EntriesEvenIfTheyStartAndMeasureLikeClang22s) {
  int Id = 0, Value = 0;
  std::vector<clang::Entry19> Entries(5, {nullptr, "", 0, clang::RequiresEntry, 8});
  Entries.push_back({&Id, "kernel", 0, 0, 0});
  Entries.push_back({&Value, "variable", 4, 0, 0});
  expectOneOfEachKind(Entries);
}

TEST(Library, ReadsClang22EntriesAndSkipsOtherLanguages) {
  int Id = 0, Value = 0, Other = 0;
  expectOneOfEachKind<clang::Entry22>({{0, 1, 2, 0, &Other, "cuda", 0, 0, nullptr},
                                       {0, 1, 1, clang::RequiresEntry, nullptr, "", 0, 8, nullptr},
                                       {0, 1, 1, clang::IndirectEntry, &Other, "f", 8, 0, nullptr},
                                       {0, 1, 1, 0, &Id, "kernel", 0, 0, nullptr},
                                       {0, 1, 1, 0, &Value, "variable", 4, 0, nullptr}});
}

TEST(SourceText, UsesNamesAndPlacesWhenClangGivesThem) {
  clang::Location Known{{}, ";app.c;main;12;1;;"}, Unknown{{}, ";unknown;unknown;0;0;;"};
  EXPECT_EQ(describeLocation(&Known), "app.c:12");
  EXPECT_EQ(describeLocation(&Unknown), "");
  EXPECT_EQ(describeItem(";a[0:n];app.c;3;7;;", 0x10, 8), "'a[0:n]' (8 bytes at 0x10)");
  EXPECT_EQ(describeItem(nullptr, 0x10, 8), "the 8 bytes at 0x10");
  EXPECT_EQ(describeRegion("__omp_offloading_fe_2a__Z6do_lowi_l17_2"),
            "the target region in do_low(int), line 17");
}

} // namespace
} // namespace ferry
