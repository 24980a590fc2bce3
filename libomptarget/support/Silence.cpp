#include "libomptarget/support/Silence.h"

#include <atomic>
#include <unistd.h>

namespace ferry {

static constinit std::atomic<pid_t> LastSpeaker = 0;

void silenceOtherThreads() { LastSpeaker = gettid(); }

void sleepIfSilenced() {
  while (LastSpeaker != 0 && LastSpeaker != gettid())
    pause();
}

} // namespace ferry
