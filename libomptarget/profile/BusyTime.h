/// \file
/// The length of the union of intervals that arrive roughly in order, in constant memory.
#ifndef FERRY_PROFILE_BUSYTIME_H
#define FERRY_PROFILE_BUSYTIME_H

#include "libomptarget/profile/Format.h"

#include <deque>

namespace ferry::profile {

/// Exact, unless an interval ends or begins further back than the latest 256 separate ones. Those
/// are remembered only by their sum, which is taken to be spread evenly.
class BusyTime {
public:
  /// Returns the new total.
  Nanoseconds add(Nanoseconds Begin, Nanoseconds End);

private:
  struct Stretch {
    Nanoseconds Begin, End, Busy;
  };

  void cover(Nanoseconds Begin, Nanoseconds End);
  void splitAt(Nanoseconds Time);

  std::deque<Stretch> Stretches; ///< In order, and apart.
  Nanoseconds Total = 0;
};

} // namespace ferry::profile

#endif // FERRY_PROFILE_BUSYTIME_H
