/// \file
/// Rewrites the target directives that flang gets wrong or refuses.
///
/// It takes a single subscript of a section for a dimension of extent 1, and so finds the wrong
/// place for `a(:, j, k)`; it is right about `a(:, j:j, k:k)`. It has no `depend` on a data
/// construct, which therefore waits for an empty task that has the clause, and then runs at once.
/// It applies a `declare target` without a list, in an interface, to the procedure around that too.
/// It maps allocatable components implicitly only if a clause has named a variable of that type, so
/// a construct that does nothing names one. It never updates them, so such an update is written as
/// entries and exits, of which the reader makes updates again.
#ifndef FERRY_COMPILER_DRIVER_FORTRANDIRECTIVES_H
#define FERRY_COMPILER_DRIVER_FORTRANDIRECTIVES_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry {

bool mayDeclareTargetInInterface(llvm::StringRef Source);

/// Source is what `flang -E` gives.
std::string mendDirectives(llvm::StringRef Source, llvm::StringRef WantedMappers);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FORTRANDIRECTIVES_H
