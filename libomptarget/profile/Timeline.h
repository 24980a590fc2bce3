/// \file
/// Keeps a timeline of any length in a fixed number of spans.
#ifndef FERRY_PROFILE_TIMELINE_H
#define FERRY_PROFILE_TIMELINE_H

#include "libomptarget/profile/RecordFile.h"

#include <vector>

namespace ferry::profile {

/// Merges neighbours in each lane, doubling Resolution until at most Most spans remain, or only one
/// in each lane. The sums of their counts and busy times do not change.
void thinSpans(std::vector<SpanRecord> &Spans, size_t Most, Nanoseconds &Resolution);

/// The first events always stay as they are, so that a few iterations can be seen in full.
class Timeline {
public:
  static constexpr size_t Capacity = 32768;
  static constexpr size_t KeptWhole = 8192;
  /// Threads and devices beyond this one share its lanes.
  static constexpr uint64_t LastOwner = 255;

  Timeline(RecordFile &File, Nanoseconds &Resolution) : File(File), Resolution(Resolution) {}

  void add(SpanRecord Span);

private:
  void makeRoom();

  RecordFile &File;
  Nanoseconds &Resolution;
  std::vector<SpanRecord *> Slots;
  size_t Used = 0;
  std::vector<SpanRecord> Scratch;
};

} // namespace ferry::profile

#endif // FERRY_PROFILE_TIMELINE_H
