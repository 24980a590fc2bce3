/// \file
/// What the wrappers tell Ferry's device link, which is in compiler/nvptx/link/.
#ifndef FERRY_COMPILER_DRIVER_LINKPROTOCOL_H
#define FERRY_COMPILER_DRIVER_LINKPROTOCOL_H

#include "llvm/ADT/StringRef.h"

namespace ferry::link {

/// Options of the device link. Each is followed directly by its value.
inline constexpr llvm::StringLiteral
    CodeOption = "--ferry-code=",   ///< cubin, ptx, both or bitcode
    JobsOption = "--ferry-jobs=",   ///< A positive number
    PtxasOption = "--ferry-ptxas=", ///< One argument for ptxas
    /// A path that ends in .bc, .ptx or .cubin. The architecture is put before that ending.
    KeepOption = "--ferry-keep=",
    /// NAME=VALUE: an attribute below, for the functions that were compiled without it.
    AttributeOption = "--ferry-attribute=";

/// Function attributes, which take a choice made when compiling to the link. Objects hold them, so
/// their names and values never change.
inline constexpr llvm::StringLiteral MaxRegistersAttribute = "ferry-maxregcount", ///< A number
    LoadCacheAttribute = "ferry-loadcache"; ///< PTX's cache operator: ca or cg

} // namespace ferry::link

#endif // FERRY_COMPILER_DRIVER_LINKPROTOCOL_H
