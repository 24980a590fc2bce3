#include "libomptarget/support/Silence.h"

#include <atomic>
#include <sys/syscall.h>
#include <unistd.h>

namespace ferry {

static constinit std::atomic<pid_t> LastSpeaker = 0;

void silenceOtherThreads() { LastSpeaker = syscall(SYS_gettid); }

bool isSilenced() { return LastSpeaker != 0 && LastSpeaker != syscall(SYS_gettid); }

void sleepIfSilenced() {
  while (isSilenced())
    pause();
}

} // namespace ferry
