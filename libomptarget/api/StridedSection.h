/// \file
/// The sections with gaps that `target update` accepts, such as a[0:4:2][1:3].
#ifndef FERRY_API_STRIDEDSECTION_H
#define FERRY_API_STRIDEDSECTION_H

#include "libomptarget/mapping/Mapping.h"

#include "llvm/Support/Error.h"

#include <vector>

namespace ferry {

/// Appends an item for each contiguous part of a MapStrided item. Fails where Clang's description
/// fits more than one section.
llvm::Error expandStrided(const MapItem &Section, std::vector<MapItem> &Into);

} // namespace ferry

#endif // FERRY_API_STRIDEDSECTION_H
