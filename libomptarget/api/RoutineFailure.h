/// \file
/// What becomes of an error in a routine whose result can tell the program of it.
#ifndef FERRY_API_ROUTINEFAILURE_H
#define FERRY_API_ROUTINEFAILURE_H

#include "libomptarget/api/Process.h"
#include "libomptarget/support/Messages.h"

namespace ferry {

/// Returns whether Err is a failure, which the routine then returns. Many programs never look at
/// that result, so the cause gets a warning. A grave error stops the program.
inline bool survive(const char *Routine, llvm::Error Err) {
  if (!Err) [[likely]]
    return false;
  if (isGrave(Err))
    fail(nullptr, Routine, std::move(Err));
  warnOnce(llvm::Twine(Routine) + " returns an error: " + llvm::toString(std::move(Err)));
  return true;
}

} // namespace ferry

#endif // FERRY_API_ROUTINEFAILURE_H
