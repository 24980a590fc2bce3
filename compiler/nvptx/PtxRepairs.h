/// \file
/// Five repairs for all PTX that Ferry compiles, in an object, at link time or at run time.
///
/// PTX lets a store take the low bits of a wider register. But if a floating-point instruction
/// wrote that register, NVIDIA's assembler (12.4 and 13.0) stores the number converted to an
/// integer. LLVM 22 emits such stores for a float in a packed struct, and for the low word of a
/// double.
///
/// The assembler also builds each word of a function's result from the narrow stores into it, and
/// forgets the earlier ones at any instruction that it expands into a routine: a division, or at
/// -O0 a 64-bit `bfe`. LLVM 19 puts those between the bytes of a packed struct.
///
/// For sm_90 it merges a 16-bit `min` or `max` with a comparison of its result, into an instruction
/// for pairs whose two halves set one predicate. The unused half then decides the comparison.
///
/// It merges a 32-bit `mul.hi` with a 64-bit subtraction from its result, and loses the carry if
/// the low word of what is subtracted is 0. A division by a constant becomes such a product.
///
/// On sm_90, a barrier that is not `aligned` can let a warp go on without lanes that a spin loop
/// has held up. SectionsOfRunTimeLength in test/offload/device/reduction-items.cpp shows it. An
/// aligned one does not, but hangs if lanes arrive at different places.
#ifndef FERRY_COMPILER_NVPTX_PTXREPAIRS_H
#define FERRY_COMPILER_NVPTX_PTXREPAIRS_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry::ptx {

/// Cuts each register down to size before a narrower store, puts the narrow stores of a result
/// together at the end of their block, takes extremes in 32 bits, takes high words from whole
/// products, and gathers a warp before such a barrier. The assembler gets those right.
std::string repair(llvm::StringRef Ptx);

} // namespace ferry::ptx

#endif // FERRY_COMPILER_NVPTX_PTXREPAIRS_H
