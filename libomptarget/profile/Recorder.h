/// \file
/// Saves the stream of events as this process's part of a profile, for `ferry report`.
#ifndef FERRY_PROFILE_RECORDER_H
#define FERRY_PROFILE_RECORDER_H

#include "libomptarget/trace/Sink.h"

namespace ferry::profile {

struct RecorderOptions {
  std::string Folder; ///< Made if it is missing.
  bool IsDeep = false;
  uint64_t Origin = 0; ///< When the process began, on the events' clock.
};

/// Null, after a warning, if no file can be made. Nothing that goes wrong later stops the program.
std::unique_ptr<trace::Sink> makeRecorder(const RecorderOptions &Options);

/// As the settings ask. Null without FERRY_PROFILE_DIR.
std::unique_ptr<trace::Sink> makeRecorder();

} // namespace ferry::profile

#endif // FERRY_PROFILE_RECORDER_H
