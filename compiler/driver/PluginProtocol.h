/// \file
/// What the front-end plugin tells the pass plugin, which runs in the same process.
#ifndef FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H
#define FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H

namespace ferry::abi {

/// The variable with the path of the host's bitcode, in a compilation for a device.
inline constexpr char HostCodeVariable[] = "__FERRY_HOST_CODE";

/// `unsigned long (unsigned long Lower, ...)`, which stands for the first subscript of a section
/// with gaps. The further arguments are its abi::SectionDimensions.
inline constexpr char SectionMarker[] = "__ferry_section";

/// A link registers only the regions of its own version of Clang. So each file with regions, and
/// the link, define this symbol in a group of their version's; those of two versions clash.
#define FERRY_VERSION_SYMBOL                                                                       \
  "ferry: error: Clang 19 and 22 cannot share a binary, as only the kernels of one would run; "    \
  "compile and link with one FERRY_CLANG"
#define FERRY_VERSION_GROUP "ferry_clang_"

} // namespace ferry::abi

#endif // FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H
