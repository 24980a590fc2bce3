#include "libomptarget/launch/Geometry.h"

#include <gtest/gtest.h>

using namespace ferry;
using ferry::abi::KernelShape;

namespace {

using Size = std::pair<uint32_t, uint32_t>;

Size gridFor(KernelShape Shape, GridRequest Request, uint32_t SlotBytes = 0) {
  ferry::abi::KernelTraits Traits{.Shape = Shape,
                                  .Flags = SlotBytes ? ferry::abi::PrefersResidentGrid : 0U,
                                  .MaxThreads = 1024,
                                  .DefaultThreads = 256,
                                  .SlotBytes = SlotBytes};
  GridLimits Limits{
      .MaxThreads = 768, .MaxTeams = INT32_MAX, .Multiprocessors = 100, .ResidentThreads = 204800};
  Grid Chosen = chooseGrid(Traits, Limits, Request);
  return {Chosen.Teams, Chosen.Threads};
}

TEST(Geometry, StreamingLoopsGetAThreadForEachIterationOrTwo) {
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {.TripCount = 1 << 20}), Size(1 << 12, 256));
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {.TripCount = (1 << 27) + 1}),
            Size((1 << 18) + 1, 256));
  EXPECT_EQ(gridFor(KernelShape::TeamLoop, {.TripCount = 1ULL << 33}), Size(INT32_MAX, 256));
}

TEST(Geometry, NegativeCountsOfEmptyLoopsGetNoHugeGrid) {
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {.TripCount = UINT64_MAX}), Size(800, 256));
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {.TripCount = UINT64_MAX / 3}), Size(800, 256));
  EXPECT_EQ(gridFor(KernelShape::TeamLoop, {.TripCount = UINT32_MAX - 1}), Size(800, 256));
  // Such a count may be real, so the grid fills the device also where its size was not measured.
  const ferry::abi::KernelTraits Traits{.MaxThreads = 1024, .DefaultThreads = 256};
  EXPECT_EQ(chooseGrid(Traits, {1024, INT32_MAX, 100, 0}, {.TripCount = UINT32_MAX}).Teams, 800U);
}

TEST(Geometry, OnePassNeedsAThreadForEachIteration) {
  const auto TeamsFor = [](GridRequest Request, uint32_t Flags = 0, uint32_t Parameter = 0) {
    const ferry::abi::KernelTraits Traits{.Flags = Flags,
                                          .MaxThreads = 1024,
                                          .DefaultThreads = 256,
                                          .ThreadsParameter = Parameter,
                                          .Kind = ferry::abi::Twin::Once};
    return gridOfTwin(Traits, {1024, INT32_MAX, 100, 0}, Request, 256).value_or(Grid{}).Teams;
  };
  EXPECT_EQ(TeamsFor({.TripCount = (1 << 20) + 1}), (1U << 12) + 1);
  EXPECT_EQ(TeamsFor({.Teams = 4, .TripCount = 1024}), 4U);
  EXPECT_EQ(TeamsFor({.Teams = 4, .TripCount = 1025}), 0U);
  EXPECT_EQ(TeamsFor({.Teams = 4}), 0U);
  EXPECT_EQ(TeamsFor({.TripCount = 1U << 31}), 1U << 23);
  EXPECT_EQ(TeamsFor({.TripCount = (1U << 31) + 1}), 0U);
  EXPECT_EQ(TeamsFor({.TripCount = 1U << 31}, ferry::abi::HasEvenTeams), 0U);
  EXPECT_EQ(TeamsFor({.Threads = 64, .TripCount = 640, .RegionThreads = 64}, 0, 1), 10U);
  EXPECT_EQ(TeamsFor({.Threads = 64, .TripCount = 640, .RegionThreads = 63}, 0, 1), 0U);
}

TEST(Geometry, TwinsTakeOnlyTheGridsThatTheyAssume) {
  using ferry::abi::Twin;
  const auto GridOf = [](Twin Kind, GridRequest Request, uint32_t Threads = 128) {
    const ferry::abi::KernelTraits Traits{
        .Shape = KernelShape::TeamLoop, .MaxThreads = 128, .DefaultThreads = 128, .Kind = Kind};
    const Grid Got =
        gridOfTwin(Traits, {256, INT32_MAX, 100, 0}, Request, Threads).value_or(Grid{});
    return Size(Got.Teams, Got.Threads);
  };
  EXPECT_EQ(GridOf(Twin::Full, {.Teams = 3}), Size(3, 128));
  EXPECT_EQ(GridOf(Twin::Full, {.Teams = 3, .Threads = 256}, 256), Size());
  EXPECT_EQ(GridOf(Twin::Rows, {.TripCount = 9}), Size(9, 128));
  EXPECT_EQ(GridOf(Twin::Rows, {.Teams = 8, .TripCount = 9}), Size());
  EXPECT_EQ(GridOf(Twin::Narrow, {.Teams = 8, .TripCount = 1U << 31}), Size(8, 128));
  EXPECT_EQ(GridOf(Twin::Narrow, {.Teams = 8, .TripCount = (1U << 31) + 1}), Size());
  EXPECT_EQ(GridOf(Twin::Narrow, {.Teams = 1U << 25, .TripCount = 9}), Size());
  EXPECT_EQ(GridOf(Twin::Packed, {.TripCount = 9, .Length = 32}), Size(16, 32));
  EXPECT_EQ(GridOf(Twin::Packed, {.TripCount = 9, .Length = 33}), Size());
  EXPECT_EQ(GridOf(Twin::Packed, {.Teams = 9, .TripCount = 9, .Length = 32}), Size());
  EXPECT_EQ(GridOf(Twin::Lanes, {.TripCount = 9, .Length = 99}), Size(2, 256));
  EXPECT_EQ(GridOf(Twin::Lanes, {.TripCount = 9, .Length = 15}), Size());
  EXPECT_EQ(GridOf(Twin::Lanes, {.TripCount = 1 << 27, .Length = 99}), Size());
}

TEST(Geometry, ShortLoopsSpreadInWholeWarps) {
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {.TripCount = 1000}), Size(32, 32));
}

TEST(Geometry, ReductionsGetAResidentGrid) {
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {.TripCount = 1 << 27}, 8), Size(800, 256));
  EXPECT_EQ(gridFor(KernelShape::TeamLoop, {.Teams = 1 << 20}, 8).first,
            ferry::abi::MaxReducingTeams);
}

TEST(Geometry, LongReductionsGetTheLargestTeamsThatFillTheDevice) {
  const auto GridOf = [](uint32_t Resident, GridRequest Request) {
    const ferry::abi::KernelTraits Traits{.Flags = ferry::abi::PrefersResidentGrid |
                                                   ferry::abi::AllowsSmallerTeams,
                                          .MaxThreads = 1024,
                                          .DefaultThreads = 256,
                                          .SlotBytes = 8};
    const Grid Got = chooseGrid(Traits, {1024, INT32_MAX, 100, 100 * Resident}, Request);
    return Size(Got.Teams, Got.Threads);
  };
  EXPECT_EQ(GridOf(2048, {.TripCount = 1 << 27}), Size(200, 1024));
  EXPECT_EQ(GridOf(1536, {.TripCount = 1 << 27}), Size(200, 768));
  EXPECT_EQ(GridOf(2048, {.TripCount = 1 << 22}), Size(800, 256));
  EXPECT_EQ(GridOf(2048, {.Teams = 7, .TripCount = 1 << 27}), Size(7, 256));
}

TEST(Geometry, ClausesAreHonouredUpToTheLimit) {
  EXPECT_EQ(gridFor(KernelShape::ThreadLoop, {7, 33, 1 << 20}), Size(7, 33));
  EXPECT_EQ(gridFor(KernelShape::TeamLoop, {7, 1000, 0}), Size(7, 768));
}

TEST(Geometry, TeamLoopsGetATeamForEachIteration) {
  EXPECT_EQ(gridFor(KernelShape::TeamLoop, {.TripCount = 5000}), Size(5000, 256));
}

TEST(Geometry, SerialTeamsAreThreadsUnlessTheirNumberIsGiven) {
  EXPECT_EQ(gridFor(KernelShape::Serial, {.Threads = 1, .TripCount = 1 << 20}), Size(4096, 256));
  EXPECT_EQ(gridFor(KernelShape::Serial, {.TripCount = 500}), Size(500, 1));
  EXPECT_EQ(gridFor(KernelShape::Serial, {7, 64, 1 << 20}), Size(7, 1));
}

} // namespace
