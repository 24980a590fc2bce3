/// \file
/// Replaces what only an NVIDIA GPU has.
#ifndef FERRY_TEST_EMULATOR_TRANSLATE_INSTRUCTIONS_H
#define FERRY_TEST_EMULATOR_TRANSLATE_INSTRUCTIONS_H

#include "llvm/IR/Function.h"

namespace ferry::emulator {

/// Deals with F's NVVM intrinsics, its inline PTX and its traps. One that is not known becomes a
/// fault, for the thread that reaches it.
void replaceInstructions(llvm::Function &F);

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_TRANSLATE_INSTRUCTIONS_H
