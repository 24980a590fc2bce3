/// \file
/// Arithmetic for work that shares its time with other work, or is done in parts.
#ifndef FERRY_TRACE_INTERVALS_H
#define FERRY_TRACE_INTERVALS_H

#include "libomptarget/trace/Event.h"

namespace ferry::trace {

/// Cuts an interval into consecutive parts by weight. They add up to the whole exactly.
class Divider {
public:
  Divider(Interval Whole, uint64_t TotalWeight) : Whole(Whole), Total(TotalWeight) {}

  Interval next(uint64_t Weight) {
    const uint64_t Begin = pointAt(Given);
    return {Begin, pointAt(Given += Weight)};
  }

private:
  uint64_t pointAt(uint64_t Weight) const {
    return Whole.Begin +
           (Total ? static_cast<uint64_t>(__uint128_t{Whole.length()} * Weight / Total) : 0);
  }

  const Interval Whole;
  const uint64_t Total;
  uint64_t Given = 0;
};

/// Makes Sum longer by Part. A Sum that is all 0 starts where Part does.
inline void append(Interval &Sum, Interval Part) {
  if (Sum.End == 0)
    Sum = Part;
  else
    Sum.End += Part.length();
}

} // namespace ferry::trace

#endif // FERRY_TRACE_INTERVALS_H
