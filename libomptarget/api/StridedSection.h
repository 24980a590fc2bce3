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

/// Clang 19 passes a section such as b[1:4:3] as a contiguous one. Fails if the source text of an
/// item without MapStrided shows that this has happened.
llvm::Error checkNoStepWasDropped(const MapItem &Section);

} // namespace ferry

#endif // FERRY_API_STRIDEDSECTION_H
