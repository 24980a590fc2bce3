/// \file
/// The sections with gaps that `target update` accepts, such as a[0:4:2][1:3].
#ifndef FERRY_API_STRIDEDSECTION_H
#define FERRY_API_STRIDEDSECTION_H

#include "libomptarget/mapping/Mapping.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace ferry {

using PartVisitor = llvm::function_ref<llvm::Error(const MapItem &)>;

/// Visits each contiguous part of a MapStrided item. Fails, before any visit, unless the pass
/// plugin has described the section in full.
llvm::Error forEachPart(const MapItem &Item, PartVisitor Visit);

} // namespace ferry

#endif // FERRY_API_STRIDEDSECTION_H
