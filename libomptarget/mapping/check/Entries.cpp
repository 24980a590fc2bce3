#include "libomptarget/mapping/check/Entries.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/SiteText.h"

#include <algorithm>

namespace ferry::check {

void OpenEntries::enter(const Site &At) {
  const Site Lasting{lastingCopy(At.Where), At.ReturnAddress};
  // An unrolled loop calls from many addresses, and without -g all constructs share a location.
  const bool HasLine = placeOf(At.Where).Line != 0;
  const auto Known = std::ranges::find_if(Open, [&](const Entry &Each) {
    return HasLine ? Each.At.Where == Lasting.Where : Each.At.ReturnAddress == At.ReturnAddress;
  });
  if (Known != Open.end())
    ++Known->Count;
  else
    Open.insert(Open.begin(), {Lasting, 1});
}

void OpenEntries::exit(const Site &At) {
  const std::string Function = placeOf(At.Where).Function;
  auto IsBeside = [&](const Entry &Each) { return placeOf(Each.At.Where).Function == Function; };
  const auto Answered = Open.size() == 1 ? Open.begin()
                        : std::ranges::count_if(Open, IsBeside) == 1
                            ? std::ranges::find_if(Open, IsBeside)
                            : Open.end();
  if (Answered == Open.end())
    ++Unpaired;
  else if (--Answered->Count == 0)
    Open.erase(Answered);
}

std::vector<Site> OpenEntries::suspects() const {
  const auto Most = std::ranges::max_element(Open, {}, &Entry::Count);
  if (Most != Open.end() && Most->Count > Unpaired)
    return {Most->At};
  std::vector<Site> All(Open.size());
  std::ranges::transform(Open, All.begin(), &Entry::At);
  return All;
}

} // namespace ferry::check
