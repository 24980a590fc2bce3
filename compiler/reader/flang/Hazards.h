/// \file
/// Finds, in the FIR, valid uses of variables for which flang makes code with a wrong result.
#ifndef FERRY_COMPILER_READER_FLANG_HAZARDS_H
#define FERRY_COMPILER_READER_FLANG_HAZARDS_H

#include "llvm/Support/Error.h"

namespace ferry::flang {

/// Refuses the counter of a `loop` construct that is read afterwards, an array or object that
/// serves all iterations of `do concurrent` as scratch space, and a write to a string that flang
/// has made private unasked. It goes by the order of the text, and sees into no other file.
llvm::Error refuseHazards(llvm::StringRef Fir);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_HAZARDS_H
