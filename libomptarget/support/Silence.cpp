#include "libomptarget/support/Silence.h"

#include <atomic>
#include <unistd.h>

namespace ferry {

static constinit std::atomic<pid_t> LastSpeaker = 0;

void silenceOtherThreads() { LastSpeaker = gettid(); }

bool isSilenced() { return LastSpeaker != 0 && LastSpeaker != gettid(); }

void sleepIfSilenced() {
  while (isSilenced())
    pause();
}

} // namespace ferry
