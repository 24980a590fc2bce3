/// \file
/// OpenMP 6.0's lists of devices, as in `kind(gpu) && !uid(GPU-1234)[0:2], *`.
#ifndef FERRY_RUNTIME_DEVICETRAITS_H
#define FERRY_RUNTIME_DEVICETRAITS_H

#include "libomptarget/runtime/Discovery.h"

namespace ferry {

struct TraitMatches {
  std::vector<int32_t> Numbers; ///< Places among the offers, in the list's order, each once.
  std::vector<int64_t> Missing; ///< Plain numbers in the list that no offer has.
};

/// An error says where the text stops making sense, and gives the valid forms.
llvm::Expected<TraitMatches> matchTraits(llvm::StringRef Text, llvm::ArrayRef<DeviceOffer> Offers);

} // namespace ferry

#endif // FERRY_RUNTIME_DEVICETRAITS_H
