/// \file
/// The CPU device's dealings with libomp, the loader and signals.
#include "test/plugins/Harness.h"

#include <csignal>
#include <dlfcn.h>
#include <thread>
#include <unistd.h>

namespace ferry::test {
namespace {

using testing::Each;
using testing::ExitedWithCode;

class Cpu : public testing::Test {
protected:
  Cpu() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  Session open(int32_t Index = 0) const { return {Plugin, Index, readImage("cpu-kernels.so")}; }

  /// Crashes in host code while a kernel runs.
  void crashBesideKernel() const {
    Session On = open();
    int64_t *Flags = On.allocate(FERRY_MEMORY_PINNED, 2);
    Flags[0] = Flags[1] = 0;
    On.launch("handshake", {word(Flags)});
    while (std::atomic_ref(Flags[0]) == 0)
      std::this_thread::yield();
    volatile char *volatile Nowhere = nullptr;
    *Nowhere = 1;
  }

  const ferry_plugin *Plugin = loadPlugin("cpu");
};

TEST_F(Cpu, EachDeviceKnowsItsNumberInAllThreads) {
  std::vector<std::jthread> Hosts;
  Hosts.reserve(8);
  for (int32_t Number = 0; Number < 8; ++Number)
    Hosts.emplace_back([this, Number] {
      Session On = open(Number);
      On.DeviceNumber = Number + 10;
      int64_t *Out = On.allocate(FERRY_MEMORY_PINNED, 3);
      ASSERT_OK(On.run("deviceNumbers", {word(Out)}));
      EXPECT_THAT(std::vector(Out, Out + 3), Each(Number + 10));
    });
}

TEST_F(Cpu, KernelStartsOutsideTheHostsParallelRegion) {
  void *Host = dlopen(besideTest("images/cpu-kernels.so").c_str(), RTLD_NOW);
  ASSERT_NE(Host, nullptr) << dlerror();
  std::function<void()> Body = [&] {
    Session On = open();
    int64_t *Out = On.allocate(FERRY_MEMORY_PINNED);
    ASSERT_OK(On.run("level", {word(Out)}));
    EXPECT_EQ(*Out, 0);
  };
  reinterpret_cast<void (*)(void (*)(void *), void *)>(dlsym(Host, "inParallel"))(
      [](void *Call) { (*static_cast<std::function<void()> *>(Call))(); }, &Body);
}

TEST_F(Cpu, NumTeamsMayExceedTheProcessors) {
  Session On = open();
  int64_t *Out = On.allocate(FERRY_MEMORY_PINNED, 100);
  ASSERT_OK(On.run("countTeams", {word(Out)}));
  EXPECT_THAT(std::vector(Out, Out + 100), Each(100));
}

TEST_F(Cpu, NumTeamsSettingIsHonoured) {
  auto ExitWithTeams = [&] {
    setenv("OMP_NUM_TEAMS", "37", 1);
    Session On = open();
    int64_t *Out = On.allocate(FERRY_MEMORY_PINNED);
    On.run("countDefaultTeams", {word(Out)});
    std::exit(static_cast<int>(*Out));
  };
  EXPECT_EXIT(ExitWithTeams(), ExitedWithCode(37), "^$");
}

TEST_F(Cpu, ImageThatCannotBeUnloadedIsNotMistakenForTheNext) {
  for (int Round = 0; Round < 3; ++Round) {
    Session On(Plugin, 0, readImage("resident.so"));
    void *Zeroed = nullptr;
    ASSERT_OK(Plugin->findGlobal(On.Module, "Zeroed", &Zeroed, nullptr));
    EXPECT_EQ(On.read(Zeroed), 0);
    ASSERT_OK(On.run("store", {word(Zeroed), 1}));
  }
}

TEST_F(Cpu, ForkedChildCanLaunchAndExit) {
  auto On = std::make_unique<Session>(Plugin, 0, readImage("kernels.so"));
  int64_t *Out = On->allocate(FERRY_MEMORY_DEVICE);
  ASSERT_OK(On->run("store", {word(Out), 1}));
  inChild([&] {
    ASSERT_OK(On->run("store", {word(Out), 2}));
    EXPECT_EQ(On->read(Out), 2);
    On.reset();
  });
  EXPECT_EQ(On->read(Out), 1);
}

TEST_F(Cpu, KernelMayExit) { EXPECT_EXIT(open().run("leave", {5}), ExitedWithCode(5), "^$"); }

TEST_F(Cpu, FaultInAConstructorIsReported) {
  auto Load = [&] {
    setenv("CRASH_IN_CONSTRUCTOR", "1", 1);
    open();
  };
  EXPECT_EXIT(Load(), ExitedWithCode(1), "^ferry: .*illegal address");
}

TEST_F(Cpu, HostFaultStillKills) {
  EXPECT_EXIT(crashBesideKernel(), testing::KilledBySignal(SIGSEGV), "^$");
}

TEST_F(Cpu, HostFaultReachesTheProgramsHandler) {
  auto Crash = [&] {
    std::signal(SIGSEGV, [](int) { _exit(9); });
    crashBesideKernel();
  };
  EXPECT_EXIT(Crash(), ExitedWithCode(9), "^$");
}

struct Fault {
  uint64_t Kind; ///< A case of `fault` in CpuKernels.c.
  const char *Cause;
};

class CpuFault : public Cpu, public testing::WithParamInterface<const char *> {};

TEST_P(CpuFault, GivesOneMessageDespiteTheProgramsHandler) {
  auto Crash = [&](uint64_t Kind) {
    {
      Session On = open();
      std::signal(SIGSEGV, [](int) { _exit(9); });
      if (On.run(GetParam(), {Kind}) == FERRY_KERNEL_FAULT)
        std::fprintf(stderr, "<%s>", Plugin->lastError());
    }
    std::fflush(stdout);
    std::exit(7);
  };
  for (auto [Kind, Cause] : {Fault{0, "illegal address"},
                             {1, "division by zero"},
                             {2, "trap"},
                             {3, "assertion failed.*Zero == 42.*CpuKernels.c"},
                             {4, "aborted"},
                             {5, "stack overflow.*LIBOMPTARGET_STACK_SIZE"},
                             {6, "illegal address"},
                             {7, "SIGBUS"}})
    EXPECT_EXIT(Crash(Kind), ExitedWithCode(7), std::string("^<[^<]*") + Cause + "[^<]*>$")
        << Cause;
}

INSTANTIATE_TEST_SUITE_P(, CpuFault,
                         testing::Values("faultAlone", "faultInWorker", "faultInEveryTeam",
                                         "faultInTask"),
                         [](const auto &Case) { return std::string(Case.param); });

} // namespace
} // namespace ferry::test
