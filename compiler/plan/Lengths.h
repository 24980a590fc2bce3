/// \file
/// Estimates how long the loops are that a team's threads share. Only speed may depend on it.
#ifndef FERRY_COMPILER_PLAN_LENGTHS_H
#define FERRY_COMPILER_PLAN_LENGTHS_H

#include "llvm/IR/Function.h"

#include <optional>

namespace ferry {

/// The greater of the two.
struct Length {
  uint64_t Constant = 0;
  const llvm::Argument *Parameter = nullptr;
};

/// Empty if some loop's length is neither a constant nor, give or take one, that same parameter.
std::optional<Length> longestInnerLoop(llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_LENGTHS_H
