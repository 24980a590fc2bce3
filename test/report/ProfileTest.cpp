/// \file
/// The recorder's bounds and the findings' arithmetic, on scripted runs.
#include "libomptarget/profile/BusyTime.h"
#include "libomptarget/profile/DataWatch.h"
#include "libomptarget/profile/Timeline.h"
#include "test/report/ScriptedRun.h"
#include "tools/report/Views.h"
#include "tools/report/Words.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <random>

namespace ferry::report {
namespace {

using trace::Kind;
constexpr Nanoseconds Microsecond = 1000, Millisecond = 1'000'000;

class Recorded : public testing::Test {
protected:
  Profile read() { return llvm::cantFail(readProfile(Folder.Path)); }
  std::string partPath() { return listParts(Folder.Path, "")->front(); }

  /// "kind line time" for each finding, in order.
  std::string findings() {
    std::string Text;
    for (const Problem &Findings : findProblems(read()))
      for (const Finding &Each : Findings)
        Text += std::string(Each.Kind) + " " + std::to_string(Each.Where.Line) + " " +
                formatTime(Each.AtStake.value_or(0)) + "; ";
    return Text;
  }

  test::TemporaryFolder Folder;
  test::ScriptedRun Run{Folder};
};

TEST(BusyTime, IsTheUnionOfIntervalsInAnyOrder) {
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::vector<bool> Covered(4000);
  profile::BusyTime Busy;
  for (int Round = 0; Round < 250; ++Round) {
    const size_t Begin = Random() % 3900, End = Begin + Random() % 30;
    std::fill(Covered.begin() + Begin, Covered.begin() + End, true);
    ASSERT_EQ(Busy.add(Begin, End), Nanoseconds(std::count(Covered.begin(), Covered.end(), true)));
  }
}

TEST(BusyTime, ALongIntervalCoversThoseThatItNoLongerRemembers) {
  profile::BusyTime Busy;
  for (Nanoseconds Begin = 10; Begin < 100'000; Begin += 10)
    ASSERT_EQ(Busy.add(Begin, Begin + 1), Begin / 10);
  EXPECT_EQ(Busy.add(0, 200'000), 200'000U);
}

TEST_F(Recorded, ThinningKeepsEveryEventAndTheFirstOnesWhole) {
  constexpr uint64_t Launches = 200'000;
  const trace::Site *Where = Run.line(1);
  for (uint64_t Index = 0; Index < Launches; ++Index)
    Run.launch(Where, 20 * Microsecond);

  // The run never finishes, as if it had been killed.
  const Profile Whole = read();
  EXPECT_TRUE(Whole.IsThinned);
  EXPECT_EQ(sumOf(Whole.Processes, Activity::Launch).DeviceTime, Launches * 20 * Microsecond);
  const std::vector<profile::SpanRecord> &Spans = Whole.Processes.front().Spans;
  EXPECT_LE(Spans.size(), profile::Timeline::Capacity);
  EXPECT_EQ(Spans[profile::Timeline::KeptWhole - 1].Count, 1U);
  uint64_t Count = 0, Busy = 0;
  for (const profile::SpanRecord &Span : Spans)
    if (Span.Where == profile::Lane::Kernel) {
      Count += Span.Count;
      Busy += Span.Busy;
    }
  EXPECT_EQ(Count, Launches);
  EXPECT_EQ(Busy, Launches * 20 * Microsecond);
}

TEST_F(Recorded, TotalsStayExactBeyondTheLimitsOnLinesAndAddresses) {
  constexpr uint32_t Items = profile::DataWatch::MostAddresses + 1000;
  for (uint32_t Index = 1; Index <= Items; ++Index) {
    const trace::Site *Where = Run.line(Index);
    Run.data(Kind::Upload, Where, Index * 4096);
    Run.launch(Where, 20 * Microsecond);
  }
  Run.finish();
  const Profile Whole = read();
  EXPECT_EQ(whyPartial(Whole), std::vector<std::string>());
  EXPECT_EQ(sumOf(Whole.Processes, Activity::Upload).Bytes, Items * 1000U);
  EXPECT_EQ(Whole.Processes.front().Rows.size(), profile::Totals::MostRows + 2);
  EXPECT_TRUE(Whole.Processes.front().Facts.Forgot);
  EXPECT_EQ(findings(), "");
  std::string Page;
  llvm::raw_string_ostream Out(Page);
  writePage(Whole, Out);
  EXPECT_LT(Page.size(), 10'000'000U);
}

TEST_F(Recorded, AFileThatIsCutShortUnderTheProgramDoesNotEndIt) {
  const trace::Site *Where = Run.line(1);
  Run.launch(Where, Millisecond);
  std::filesystem::resize_file(partPath(), 0);
  testing::internal::CaptureStderr();
  Run.launch(Where, Millisecond);
  Run.finish();
  EXPECT_NE(testing::internal::GetCapturedStderr().find("the profile ends here"),
            std::string::npos);
}

TEST_F(Recorded, AnyDamageToAnUnsealedFileGivesAMessageOrAReport) {
  for (const Kind What : {Kind::Allocate, Kind::Upload, Kind::Free})
    Run.data(What, Run.line(1), 4096);
  Run.launch(Run.line(2), 2 * Millisecond, 1, 1);
  std::ifstream In(partPath(), std::ios::binary);
  const std::string Whole = std::string(std::istreambuf_iterator(In), {}).substr(0, 2048);

  const test::TemporaryFolder Copy;
  size_t Refused = 0, Shown = 0;
  for (size_t At = 0; At < Whole.size(); At += 4)
    for (const char Filler : {'\0', '\xff'}) {
      std::ofstream((Copy.Path + "/a.ferry").str()) << std::string(Whole).replace(At, 8, 8, Filler);
      const std::optional<Profile> Damaged = llvm::expectedToOptional(readProfile(Copy.Path));
      ++(Damaged ? Shown : Refused);
      if (Damaged) {
        printSummary(*Damaged, llvm::nulls());
        writePage(*Damaged, llvm::nulls());
      }
    }
  EXPECT_GT(Refused, 0U);
  EXPECT_GT(Shown, 0U);
}

TEST_F(Recorded, TheWorstProblemIsFirst) {
  Run.launch(Run.line(1), 2 * Millisecond, 1, 1);
  Run.launch(Run.line(2), 5 * Millisecond, 1, 128);
  Run.launch(Run.line(3), 900 * Microsecond, 1, 1);
  Run.step({.What = Kind::ImageLoad, .IsCompiled = true}, 3 * Millisecond);
  Run.finish();
  EXPECT_EQ(findings(), "one-team 2 5.00 ms; jit 0 3.00 ms; one-thread 1 2.00 ms; ");
}

TEST_F(Recorded, MappingAgainCostsItsCopiesToo) {
  const trace::Site *Where = Run.line(7);
  for (int Round = 0; Round < 3; ++Round) {
    Run.data(Kind::Allocate, Where, 4096);
    Run.data(Kind::Upload, Where, 4096);
    Run.launch(Where, Millisecond);
    Run.data(Kind::Free, Where, 4096);
  }
  EXPECT_EQ(findings(), "repeated-allocation 7 12.0 µs; ");
}

TEST_F(Recorded, GapsMatterOnlyOnADeviceThatIsMostlyIdle) {
  Run.launch(Run.line(1), 300 * Millisecond);
  Run.pass(200 * Millisecond);
  Run.launch(Run.line(2), Millisecond);
  EXPECT_EQ(findings(), "");
  Run.pass(400 * Millisecond);
  Run.launch(Run.line(3), Millisecond);
  EXPECT_EQ(findings(), "idle-device 3 400 ms; idle-device 2 200 ms; ");
}

TEST_F(Recorded, StartUpIsNoProblemInALongRun) {
  Run.step({.What = Kind::DeviceStart}, 300 * Millisecond);
  Run.launch(Run.line(1), 10'000 * Millisecond);
  Run.finish();
  EXPECT_EQ(findings(), "");
}

TEST_F(Recorded, StartUpIsJudgedOnlyOnceTheRunHasEnded) {
  Run.step({.What = Kind::DeviceStart}, 300 * Millisecond);
  Run.launch(Run.line(1), 1000 * Millisecond);
  EXPECT_EQ(findings(), "");
  Run.finish();
  EXPECT_EQ(findings(), "start-up 0 300 ms; ");
}

TEST_F(Recorded, TimeInsideConstructsIsNotBlamedOnHostCode) {
  for (int Round = 0; Round < 3; ++Round) {
    Run.step({.What = Kind::Update, .Where = Run.line(1)}, 400 * Millisecond);
    Run.launch(Run.line(2), Millisecond);
  }
  EXPECT_EQ(findings(), "");
}

} // namespace
} // namespace ferry::report
