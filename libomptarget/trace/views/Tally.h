/// \file
/// A summary of any number of figures, in constant space.
#ifndef FERRY_TRACE_VIEWS_TALLY_H
#define FERRY_TRACE_VIEWS_TALLY_H

#include <algorithm>
#include <cstdint>

namespace ferry::trace {

struct Tally {
  uint64_t Count = 0;
  uint64_t Total = 0;
  uint64_t Least = 0;
  uint64_t Most = 0;

  void add(uint64_t Figure) {
    Least = Count++ ? std::min(Least, Figure) : Figure;
    Most = std::max(Most, Figure);
    Total += Figure;
  }
  double average() const { return Count ? static_cast<double>(Total) / Count : 0; }
};

} // namespace ferry::trace

#endif // FERRY_TRACE_VIEWS_TALLY_H
