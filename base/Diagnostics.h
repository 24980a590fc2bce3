/// \file
/// How the command-line tools speak: one line on standard error that starts with "ferry:".
#ifndef FERRY_BASE_DIAGNOSTICS_H
#define FERRY_BASE_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace ferry {

inline void tell(const llvm::Twine &Message) { llvm::errs() << ("ferry: " + Message + "\n").str(); }

/// Reports Err if it is a failure, and returns the process's exit status.
inline int exitStatus(llvm::Error Err) {
  if (!Err)
    return 0;
  tell("error: " + llvm::toString(std::move(Err)));
  return 1;
}

} // namespace ferry

#endif // FERRY_BASE_DIAGNOSTICS_H
