/// \file
/// How a GPU calls the virtual functions of an object that the host constructed.
///
/// Such an object points to a table in host memory. The host code therefore lists each slot of
/// that table as an `indirect` offload entry, and GPU code looks a slot's address up in
/// abi::FunctionTable before it reads the slot. The entry of a function's slot names a device
/// global, which holds the function's address there if it has device code. The entry of an
/// offset's slot has an empty name.
#ifndef FERRY_ABI_VIRTUALFUNCTIONS_H
#define FERRY_ABI_VIRTUALFUNCTIONS_H

namespace ferry::abi {

/// The annotation by which the front-end plugin tells the pass plugin of a function.
inline constexpr char VirtualFunctionMark[] = "ferry-virtual";
inline constexpr char VirtualHolderPrefix[] = "__ferry_virtual_";

} // namespace ferry::abi

#endif // FERRY_ABI_VIRTUALFUNCTIONS_H
