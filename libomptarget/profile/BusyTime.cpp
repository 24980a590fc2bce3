#include "libomptarget/profile/BusyTime.h"

#include <algorithm>

namespace ferry::profile {

static constexpr size_t MostStretches = 256;

Nanoseconds BusyTime::add(Nanoseconds Begin, Nanoseconds End) {
  if (Begin >= End)
    return Total;
  if (Stretches.empty() || Begin >= Stretches.back().End)
    Stretches.push_back({Begin, End, End - Begin});
  else
    cover(Begin, End);
  Total += End - Begin;

  while (Stretches.size() > MostStretches) {
    Stretches[1].Begin = Stretches[0].Begin;
    Stretches[1].Busy += Stretches[0].Busy;
    Stretches.pop_front();
  }
  return Total;
}

/// Replaces what lies in the interval with one busy stretch, and takes it out of the total.
void BusyTime::cover(Nanoseconds Begin, Nanoseconds End) {
  splitAt(Begin);
  splitAt(End);
  auto First = std::ranges::lower_bound(Stretches, Begin, {}, &Stretch::Begin), Last = First;
  for (; Last != Stretches.end() && Last->End <= End; ++Last)
    Total -= Last->Busy;
  Stretches.insert(Stretches.erase(First, Last), {Begin, End, End - Begin});
}

void BusyTime::splitAt(Nanoseconds Time) {
  auto Around = std::ranges::upper_bound(Stretches, Time, {}, &Stretch::End);
  if (Around == Stretches.end() || Around->Begin >= Time)
    return;
  const auto Before = static_cast<Nanoseconds>(__uint128_t{Around->Busy} * (Time - Around->Begin) /
                                               (Around->End - Around->Begin));
  const Stretch Earlier{Around->Begin, Time, Before};
  *Around = {Time, Around->End, Around->Busy - Before};
  Stretches.insert(Around, Earlier);
}

} // namespace ferry::profile
