#include "plugins/cpu/Imports.h"

#include "plugins/cpu/Call.h"
#include "plugins/cpu/Faults.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <mutex>
#include <string>
#include <unistd.h>

namespace ferry::plugins::cpu {
namespace {

using ForkFunction = void (*)(void *Location, int32_t Count, AnyFunction Body, ...);
std::atomic<ForkFunction> LibompForkCall;
std::atomic<ForkFunction> LibompForkTeams;

struct Region {
  Health *Device;
  AnyFunction Body;
  std::vector<uint64_t> Captures;
};

/// libomp's threads serve the host too, so they are marked anew for each region.
void enterRegion(int32_t *GlobalThread, int32_t *BoundThread, const Region *Work) {
  std::vector<uint64_t> Words = {reinterpret_cast<uint64_t>(GlobalThread),
                                 reinterpret_cast<uint64_t>(BoundThread)};
  Words.insert(Words.end(), Work->Captures.begin(), Work->Captures.end());
  KernelScope Scope(Work->Device);
  callWithWords(Work->Body, Words);
}

template <std::atomic<ForkFunction> &Fork>
void forkRegion(void *Location, int32_t Count, AnyFunction Body, ...) {
  Region Work = {currentDevice(), Body, std::vector<uint64_t>(Count)};
  va_list Captures;
  va_start(Captures, Body);
  for (uint64_t &Word : Work.Captures)
    Word = va_arg(Captures, uint64_t);
  va_end(Captures);
  Fork.load()(Location, 1, reinterpret_cast<AnyFunction>(enterRegion), &Work);
}

/// The C library would print once for each thread that fails.
[[noreturn]] void failAssertion(const char *Condition, const char *File, unsigned Line,
                                const char * /*Function*/) {
  char Cause[768];
  std::snprintf(Cause, sizeof(Cause), "an assertion failed in a kernel: '%s' at %s:%u", Condition,
                File, Line);
  if (Health *Device = currentDevice())
    Device->abandon(Cause);
  std::abort();
}

/// The exit handlers would wait for the very kernel that runs them.
[[noreturn]] void exitFromKernel(int Status) {
  std::fflush(nullptr);
  _exit(Status);
}

int isInitialDevice() { return 0; }

} // namespace

void *replaceImport(std::string_view Name, void *Original) {
  if (Name == "__kmpc_fork_call") {
    LibompForkCall = reinterpret_cast<ForkFunction>(Original);
    return reinterpret_cast<void *>(&forkRegion<LibompForkCall>);
  }
  if (Name == "__kmpc_fork_teams") {
    LibompForkTeams = reinterpret_cast<ForkFunction>(Original);
    return reinterpret_cast<void *>(&forkRegion<LibompForkTeams>);
  }
  if (Name == "__assert_fail")
    return reinterpret_cast<void *>(&failAssertion);
  if (Name == "exit")
    return reinterpret_cast<void *>(&exitFromKernel);
  if (Name == "omp_is_initial_device")
    return reinterpret_cast<void *>(&isInitialDevice);
  return nullptr;
}

void allowLargeLeagues(void *Library) {
  constexpr int LeagueThreads = 1024;
  auto *CountProcessors = reinterpret_cast<int (*)()>(dlsym(Library, "omp_get_num_procs"));
  auto *SetDefaults = reinterpret_cast<void (*)(const char *)>(dlsym(Library, "kmp_set_defaults"));
  if (!CountProcessors || !SetDefaults || std::getenv("KMP_TEAMS_THREAD_LIMIT"))
    return;
  // This also completes libomp's start-up, after which it keeps its other settings as they are.
  if (CountProcessors() >= LeagueThreads)
    return;
  static std::once_flag Once;
  std::call_once(Once, [&] {
    SetDefaults(("KMP_TEAMS_THREAD_LIMIT=" + std::to_string(LeagueThreads)).c_str());
  });
}

} // namespace ferry::plugins::cpu
