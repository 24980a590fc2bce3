/// \file
/// The last moments of a process whose other threads still offload. A driver may shut down under
/// them whatever Ferry does, and the failures that follow are not the program's.
#ifndef FERRY_SUPPORT_SILENCE_H
#define FERRY_SUPPORT_SILENCE_H

namespace ferry {

/// From now on, any other thread that has a failure to report sleeps until the process is gone.
void silenceOtherThreads();

bool isSilenced();

/// Never returns on a thread that has been silenced.
void sleepIfSilenced();

} // namespace ferry

#endif // FERRY_SUPPORT_SILENCE_H
