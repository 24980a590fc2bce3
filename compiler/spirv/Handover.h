/// \file
/// The pass plugin's part for SPIR-V. It lowers a file as it would for NVPTX, and leaves all else
/// to spirv-link, which sees the whole program.
#ifndef FERRY_COMPILER_SPIRV_HANDOVER_H
#define FERRY_COMPILER_SPIRV_HANDOVER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ferry {

/// Named metadata of each module that went through lowerForSpirv.
inline constexpr char LoweredMark[] = "ferry.lowered";
/// An attribute of the indirect calls that the program wrote, which never lead to a helper.
inline constexpr char ProgramCallAttribute[] = "ferry-program-call";

/// Calls Lower on flat forms of M and of the runtime, and keeps Clang from optimising the result.
llvm::Error lowerForSpirv(llvm::Module &M, llvm::Module &Runtime,
                          llvm::function_ref<llvm::Error()> Lower);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_HANDOVER_H
