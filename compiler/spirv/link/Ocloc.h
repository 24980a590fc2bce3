/// \file
/// Compiling ahead of time, with Intel's ocloc.
#ifndef FERRY_COMPILER_SPIRV_LINK_OCLOC_H
#define FERRY_COMPILER_SPIRV_LINK_OCLOC_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace ferry {

struct NativeCode {
  std::string Device;
  std::string Code;
};

/// Options holds ocloc's own, as after -Xs: "-device pvc,dg2". Compiles once for each device.
llvm::Expected<std::vector<NativeCode>> compileAheadOfTime(llvm::StringRef Spirv,
                                                           llvm::StringRef Options);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_LINK_OCLOC_H
