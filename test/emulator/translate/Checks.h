/// \file
/// Makes code answer to the emulator's driver for its accesses and its time.
#ifndef FERRY_TEST_EMULATOR_TRANSLATE_CHECKS_H
#define FERRY_TEST_EMULATOR_TRANSLATE_CHECKS_H

#include "llvm/IR/Function.h"

namespace ferry::emulator {

/// Also fills F's locals with garbage.
void addChecks(llvm::Function &F);

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_TRANSLATE_CHECKS_H
