/// \file
/// The command line that Clang gives its nvlink wrapper, with Ferry's options among it.
#ifndef FERRY_COMPILER_NVPTX_LINK_LINKCOMMAND_H
#define FERRY_COMPILER_NVPTX_LINK_LINKCOMMAND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <vector>

namespace ferry::link {

using Words = std::vector<llvm::StringRef>;

/// All text points into the process's arguments.
struct LinkCommand {
  llvm::StringRef Output;
  llvm::StringRef Architecture;
  llvm::StringRef Toolkit; ///< Empty if Clang found none.
  llvm::StringRef Level;   ///< "0" to "3", or empty if the user gave no -O.
  llvm::StringRef Code = "both";
  unsigned Jobs = 1;
  bool Verbose = false;
  bool HasObjects = false; ///< Some inputs are machine code, as after -fno-offload-lto.
  bool EmitsEarly = false; ///< Clang wants bitcode or assembly, and no image.
  Words Bitcode;           ///< The inputs that are bitcode.
  Words Others;            ///< Clang's arguments, without Bitcode and the output.
  Words LlvmOptions;
  Words PtxasOptions;
  Words Kept;
  Words Attributes;
};

LinkCommand parseLinkCommand(llvm::ArrayRef<const char *> Arguments);

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_LINKCOMMAND_H
