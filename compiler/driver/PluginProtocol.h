/// \file
/// What the front-end plugin tells the pass plugin, and hears from that for OpenACC. All run in the
/// same process.
#ifndef FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H
#define FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H

namespace ferry::abi {

/// The variable with the path of the host's bitcode, in a compilation for a device.
inline constexpr char HostCodeVariable[] = "__FERRY_HOST_CODE";

/// `unsigned long (unsigned long Lower, ...)`, which stands for the first subscript of a section
/// with gaps. The further arguments are its abi::SectionDimensions.
inline constexpr char SectionMarker[] = "__ferry_section";

/// The annotation of a variable in GPU code that names an allocator of the program's.
inline constexpr char AllocatedMark[] = "ferry.allocated";

/// How OpenACC's translation spells a `map` clause that is to count as implicit, so that a part
/// that is present will do.
inline constexpr char ImplicitMap[] = "map/*implicit*/";

/// Begins the name of a pointer to a global in OpenACC's `declare`. The rest is unique to both.
inline constexpr char DeclaredMarker[] = "__openacc_declared_";

/// `void (const char *Place)`, which is called before a launch that stands for an OpenACC
/// construct. Place is the text of a clang::Location, and replaces the launch's.
inline constexpr char ConstructMarker[] = "__ferry_acc_construct";

/// A link registers only the regions of its own version of Clang. So each file with regions, and
/// the link, define this symbol in a group of their version's; those of two versions clash.
#define FERRY_VERSION_SYMBOL                                                                       \
  "ferry: error: Clang 19 and 22 cannot share a binary, as only the kernels of one would run; "    \
  "compile and link with one FERRY_CLANG"
#define FERRY_VERSION_GROUP "ferry_clang_"

/// The front end gives a device's functions this attribute from the first `distribute` loop on that
/// may have another trip count than on the host, as under an #if or a metadirective.
inline constexpr char UnlikeLoopsMark[] = "ferry-unlike-loops";

} // namespace ferry::abi

#endif // FERRY_COMPILER_DRIVER_PLUGINPROTOCOL_H
