/// \file
/// Lists a module's kernels and globals for the emulator's driver.
#ifndef FERRY_TEST_EMULATOR_TRANSLATE_CONTENTS_H
#define FERRY_TEST_EMULATOR_TRANSLATE_CONTENTS_H

#include "llvm/IR/Module.h"

namespace ferry::emulator {

/// Adds the Contents of test/emulator/Interface.h, and hides all else.
void addContents(llvm::Module &M);

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_TRANSLATE_CONTENTS_H
