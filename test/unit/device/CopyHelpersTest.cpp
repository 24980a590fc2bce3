#include "libomptarget/device/ParallelCopy.h"
#include "libomptarget/device/Process.h"
#include "test/unit/device/DeviceFixture.h"

#include <filesystem>
#include <fstream>
#include <sys/wait.h>
#include <thread>

namespace ferry::test {
namespace {

bool copiesInParallel() {
  const Pages From(4 * MiB);
  const Pages To(From.size());
  writePattern(From, 1);
  auto CopySlice = [&](size_t Slice) { std::memcpy(&To[Slice * MiB], &From[Slice * MiB], MiB); };
  ParallelCopy(CopySlice).allow(4);
  return sameBytes(From, To.data());
}

/// The first letter of each copy helper's state: 'S' while it sleeps.
std::string helperStates() {
  std::string States;
  for (const auto &Task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string Id, Name, State;
    std::ifstream(Task.path() / "stat") >> Id >> Name >> State;
    if (Name == "(ferry-copy)")
      States += State;
  }
  return States;
}

TEST(Helpers, FallAsleep) {
  ASSERT_TRUE(copiesInParallel());
  const size_t Helpers = std::min(12U, processCpuCount()) - 1;
  ASSERT_EQ(helperStates().size(), Helpers);
  while (helperStates() != std::string(Helpers, 'S'))
    std::this_thread::yield();
}

TEST(Helpers, AreNotMissedInAForkedChild) {
  ASSERT_TRUE(copiesInParallel());
  const pid_t Child = fork();
  if (Child == 0)
    _exit(copiesInParallel() ? 0 : 1);
  int Status = -1;
  waitpid(Child, &Status, 0);
  EXPECT_EQ(Status, 0);
}

/// Binds the main thread to one CPU, and exits with the number of CPUs that a helper gets.
[[noreturn]] void exitWithHelperCpus(bool OpenMPBinds) {
  for (const char *Name : {"OMP_PROC_BIND", "OMP_PLACES", "KMP_AFFINITY", "GOMP_CPU_AFFINITY"})
    unsetenv(Name);
  if (OpenMPBinds)
    setenv("OMP_PROC_BIND", "true", 1);
  cpu_set_t Cpus;
  CPU_ZERO(&Cpus);
  CPU_SET(sched_getcpu(), &Cpus);
  sched_setaffinity(0, sizeof(Cpus), &Cpus);

  const auto Sleep = [](void *) -> void * {
    pause();
    return nullptr;
  };
  if (const std::optional<pthread_t> Helper = startBackgroundThread("test", Sleep, nullptr))
    pthread_getaffinity_np(*Helper, sizeof(Cpus), &Cpus);
  _exit(std::min(CPU_COUNT(&Cpus), 255));
}

TEST(HelpersDeathTest, KeepToTheProcessAffinityButNotToAnOpenMPPlace) {
  const int All = static_cast<int>(std::min(processCpuCount(), 255U));
  if (All == 1)
    GTEST_SKIP() << "the process has only one CPU";
  EXPECT_EXIT(exitWithHelperCpus(true), testing::ExitedWithCode(All), "");
  EXPECT_EXIT(exitWithHelperCpus(false), testing::ExitedWithCode(1), "");
}

} // namespace
} // namespace ferry::test
