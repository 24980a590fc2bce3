#include "deviceRTL/Schedule.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

using namespace ferry;

namespace {

/// Who runs each iteration, given every party's share; -1 for nobody, -2 for several.
template <class ShareOf>
std::vector<int> owners(uint32_t Span, uint32_t Parties, uint32_t Chunk, ShareOf Of) {
  std::vector<int> Owner(Span + 1, -1);
  for (uint32_t Id = 0; Id < Parties; ++Id) {
    Share<uint32_t> Mine = Of(Id);
    for (uint32_t Piece = 0; Piece < Mine.Chunks; ++Piece) {
      uint32_t First = Mine.First + Piece * Mine.Stride;
      for (uint32_t I = First; I <= (Piece ? endOfChunk(First, Chunk, Span) : Mine.Last); ++I)
        Owner.at(I) = Owner.at(I) == -1 ? Id : -2;
    }
    EXPECT_EQ(Mine.OwnsEnd, Owner.back() == int(Id));
    EXPECT_EQ((uint64_t{Mine.Reach} + Mine.Stride - 1) / Mine.Stride, Mine.Chunks);
    EXPECT_EQ(Mine.Chunks == 0, Mine.First > Mine.Last);
  }
  return Owner;
}

TEST(Schedule, ChunksGoRoundInTurn) {
  for (uint32_t Span = 0; Span < 70; ++Span)
    for (uint32_t Parties : {1, 2, 5, 32, 100})
      for (uint32_t Chunk : {1, 2, 7, 200}) {
        std::vector<int> Owner = owners(Span, Parties, Chunk, [&](uint32_t Id) {
          return chunkedShare(Span, Id, Parties, Chunk);
        });
        for (uint32_t I = 0; I <= Span; ++I)
          ASSERT_EQ(Owner[I], I / Chunk % Parties) << Span << " " << Parties << " " << Chunk;
      }
}

TEST(Schedule, BlocksAreInOrderAndEven) {
  for (uint32_t Span = 0; Span < 70; ++Span)
    for (uint32_t Parties : {1, 2, 5, 32, 100}) {
      std::vector<int> Owner =
          owners(Span, Parties, 0, [&](uint32_t Id) { return blockShare(Span, Id, Parties); });
      ASSERT_TRUE(std::ranges::is_sorted(Owner));
      ASSERT_EQ(Owner.front(), 0);
      for (uint32_t Id = 0; Id < Parties; ++Id)
        ASSERT_LE(std::ranges::count(Owner, Id) - (Span + 1) / Parties, 1U);
    }
}

TEST(Schedule, StretchesCoverEachIterationOnce) {
  constexpr uint32_t Teams = 3, Threads = 4;
  for (uint32_t Span = 0; Span < 250; ++Span) {
    std::vector<int> Runs(Span + 1);
    for (uint32_t Id = 0; Id < Teams * Threads; ++Id) {
      const auto Own = ferry::shareInStretches(Span, Id / Threads, Teams, Id % Threads, Threads);
      bool RunsLast = false;
      for (uint32_t Done = 0; Done < Own.Reach; Done += Own.Stride) {
        ++Runs.at(Own.First + Done);
        RunsLast = Own.First + Done == Span;
      }
      EXPECT_EQ(Own.OwnsEnd, RunsLast);
      EXPECT_TRUE(!RunsLast ||
                  Span / ferry::stretchOfTeam(Span, Teams, Threads) % Teams == Id / Threads);
    }
    EXPECT_EQ(Runs, std::vector<int>(Span + 1, 1));
  }
}

TEST(Schedule, LongestLoopsDoNotOverflow) {
  constexpr uint32_t Span = UINT32_MAX - 1;
  Share<uint32_t> Last = chunkedShare<uint32_t>(Span, Span, uint64_t{1} << 32, 1);
  EXPECT_EQ(Last.First, Span);
  EXPECT_EQ(Last.Chunks, 1U);
  EXPECT_TRUE(Last.OwnsEnd);
  EXPECT_EQ(chunkedShare<uint32_t>(Span, uint64_t{1} << 32, uint64_t{1} << 33, 1).Chunks, 0U);
  EXPECT_EQ(chunkedShare<uint32_t>(Span, 0, 1, 1).Chunks, UINT32_MAX);
  EXPECT_EQ(chunkedShare<uint32_t>(Span, 1, 2, 3000000000U).Last, Span);
  EXPECT_EQ(blockShare<uint32_t>(Span, 6, 7).Last, Span);
  EXPECT_EQ(chunkedShare<uint64_t>(UINT64_MAX - 1, 4, 8, uint64_t{1} << 62).Chunks, 0U);
}

TEST(Schedule, GuidedPiecesShrinkToTheLeast) {
  EXPECT_EQ(guidedChunk(1000, 4, 3), 125U);
  EXPECT_EQ(guidedChunk(10, 4, 3), 3U);
}

} // namespace
