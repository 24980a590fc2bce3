/// \file
/// Moves a SPIR-V module between its target's address spaces and the single one that Ferry's passes
/// expect. Clang 22 mixes up the target's, as when it names shared data by a private pointer, so
/// none of its choices is kept but that of a team's shared memory.
#ifndef FERRY_COMPILER_SPIRV_ADDRESSSPACES_H
#define FERRY_COMPILER_SPIRV_ADDRESSSPACES_H

namespace llvm {
class Module;
} // namespace llvm

namespace ferry {

enum SpirvAddressSpace : unsigned { SpirvGlobal = 1, SpirvConstant = 2, SpirvGeneric = 4 };

/// Puts all in address space 0, as the new data layout says too, and gives functions the C calling
/// convention. Drops debug information. Repairs a module that is invalid only in these respects.
void flattenAddressSpaces(llvm::Module &M);

/// Makes pointers generic, variables global and locals private. M must be flat, and may hold no
/// address of a function and no `byval` parameter but a kernel's, which is private too.
void spreadAddressSpaces(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_SPIRV_ADDRESSSPACES_H
