/// \file
/// How the module looks to the host library and the plugin (abi/SpirvImage.h).
#ifndef FERRY_COMPILER_SPIRV_LINK_INTERFACE_H
#define FERRY_COMPILER_SPIRV_LINK_INTERFACE_H

#include "llvm/IR/Module.h"

#include <map>
#include <string>

namespace ferry {

/// The Symbol records of an image: names and values.
using Symbols = std::map<std::string, std::string>;

/// Gives the kernels the parameters that the plugin passes, adds those that construct and destroy
/// variables, and hides all that the host does not look up. Returns the kernels' traits.
Symbols defineInterface(llvm::Module &M);

/// The kernel that runs when the image is loaded. It is added if M has none.
llvm::Function &constructorKernel(llvm::Module &M);

/// Drops the runtime's variables that no code uses, and lists what the host must know of.
void listSymbols(llvm::Module &M, Symbols &Into);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_INTERFACE_H
