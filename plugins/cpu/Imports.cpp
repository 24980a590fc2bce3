#include "plugins/cpu/Imports.h"

#include "plugins/cpu/Faults.h"
#include "plugins/cpu/League.h"
#include "plugins/cpu/Libomp.h"
#include "plugins/cpu/Loops.h"

#include <cstdio>
#include <cstdlib>
#include <unistd.h>

namespace ferry::plugins::cpu {
namespace {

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

void *replaceImport(std::string_view Name, void *Image) {
  if (Name == "__assert_fail")
    return reinterpret_cast<void *>(&failAssertion);
  if (Name == "exit")
    return reinterpret_cast<void *>(&exitFromKernel);
  if (Name == "omp_is_initial_device")
    return reinterpret_cast<void *>(&isInitialDevice);
  void *StandIn = leagueFunction(Name);
  if (!StandIn)
    StandIn = loopFunction(Name);
  return StandIn && findLibomp(Image) ? StandIn : nullptr;
}

} // namespace ferry::plugins::cpu
