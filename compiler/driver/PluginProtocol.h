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

} // namespace ferry::abi

#endif // FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H
