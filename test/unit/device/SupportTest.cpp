#include "libomptarget/support/Error.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Settings.h"
#include "libomptarget/support/Silence.h"

#include <gtest/gtest.h>

#include <latch>
#include <thread>

namespace ferry {
namespace {

Settings parseOne(llvm::StringRef Name, const char *Value) {
  return parseSettings([&](const char *Asked) { return Name == Asked ? Value : nullptr; });
}

TEST(Settings, SizesAreReadAsPeopleTypeThem) {
  for (const char *Text : {"67108864", "64M", " 64 mib ", "64MB", "65536k", "+64m", "67108864 B"})
    EXPECT_EQ(parseOne("LIBOMPTARGET_HEAP_SIZE", Text).HeapBytes, 64U << 20) << Text;
}

TEST(Settings, TricksAreListedInAnyCase) {
  const Settings Some = parseOne("FERRY_DISABLE", " Pool, CHAINING ");
  EXPECT_EQ(Some.DisabledTricks, Settings::bitOf(Trick::Pool) | Settings::bitOf(Trick::Chaining));
  for (const char *Text : {"all", "1", "T", "true", "On"}) {
    EXPECT_FALSE(parseOne("FERRY_DISABLE", Text).uses(Trick::Pool)) << Text;
    EXPECT_FALSE(parseOne("FERRY_DISABLE", Text).uses(Trick::Chaining)) << Text;
  }
  for (const char *Text : {"", "none", "0", "OFF"})
    EXPECT_EQ(parseOne("FERRY_DISABLE", Text).DisabledTricks.value_or(0), 0U) << Text;
}

TEST(Settings, BadValueGetsOneWarningWithTheValidForms) {
  for (const SettingInfo &Setting : settingTable()) {
    for (const char *Text : {"-1", "12x", "1.5", "poo", "99999999999999999999", "16777216T"}) {
      testing::internal::CaptureStderr();
      EXPECT_FALSE(parseOne(Setting.Name, Text).*Setting.Field);
      EXPECT_EQ(testing::internal::GetCapturedStderr(),
                std::string("ferry: warning: ignoring ") + Setting.Name + "='" + Text +
                    "': expected " + validForms(Setting) + "\n");
    }
  }
}

TEST(Settings, CountsKeepToTheirRange) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(parseOne("FERRY_CPU_DEVICES", "0").CpuDevices, 0U);
  EXPECT_FALSE(parseOne("OMP_NUM_TEAMS", "0").NumTeams);
  EXPECT_FALSE(parseOne("OMP_NUM_TEAMS", "2147483648").NumTeams);
  EXPECT_NE(testing::internal::GetCapturedStderr().find("from 1 to 2147483647"), std::string::npos);
}

TEST(Errors, ContextKeepsTheKind) {
  llvm::Error Err = withContext(makeError(ErrorKind::OutOfMemory, "cause"), "context");
  EXPECT_TRUE(hasKind(Err, ErrorKind::OutOfMemory));
  EXPECT_FALSE(hasKind(Err, ErrorKind::KernelFault));
  EXPECT_EQ(llvm::toString(std::move(Err)), "context: cause");
  EXPECT_FALSE(withContext(llvm::Error::success(), "context"));
}

TEST(Errors, SizesAreReadable) {
  EXPECT_EQ(formatBytes(1023), "1023 bytes");
  EXPECT_EQ(formatBytes(3 << 19), "1.5 MiB");
  EXPECT_EQ(formatBytes(UINT64_MAX), "16 EiB");
}

TEST(MessagesDeathTest, WarnOnceSaysEachTextOnce) {
  const auto WarnAndExit = [] {
    for (const char *Text : {"first", "second", "first"})
      warnOnce(Text);
    _exit(0);
  };
  EXPECT_EXIT(WarnAndExit(), testing::ExitedWithCode(0),
              "^ferry: warning: first\nferry: warning: second\n$");
}

TEST(MessagesDeathTest, ThreadsThatFailTogetherGiveOneMessageAfterTheProgramsOutput) {
  const auto FailTogether = [] {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::fputs("output ", stdout);
    std::latch Ready(8);
    std::vector<std::jthread> Threads(8);
    for (std::jthread &Thread : Threads)
      Thread = std::jthread([&] {
        Ready.arrive_and_wait();
        fatal("broken");
      });
  };
  EXPECT_EXIT(FailTogether(), testing::ExitedWithCode(1), "^output ferry: error: broken\n$");
}

TEST(MessagesDeathTest, FatalEndsThoughAnotherThreadHoldsTheOutput) {
  const auto FailWhileLocked = [] {
    flockfile(stdout);
    std::thread([] { fatal("broken"); }).join();
  };
  EXPECT_EXIT(FailWhileLocked(), testing::ExitedWithCode(1), "^ferry: error: broken\n$");
}

TEST(SilenceDeathTest, OnlyTheLastThreadIsHeard) {
  const auto FailOnEachThread = [] {
    silenceOtherThreads();
    std::thread([] { fatal("too late"); }).detach();
    std::thread([] { warnOnce("too late"); }).detach();
    // Gives threads that are not silenced the time to show it.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    warnOnce("last");
    _exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(FailOnEachThread(), testing::ExitedWithCode(0), "^ferry: warning: last\n$");
}

} // namespace
} // namespace ferry
