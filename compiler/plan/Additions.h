/// \file
/// Finds the updates of memory that an atomic addition could make.
#ifndef FERRY_COMPILER_PLAN_ADDITIONS_H
#define FERRY_COMPILER_PLAN_ADDITIONS_H

#include "llvm/IR/Instructions.h"

namespace ferry {

/// Loads a number of 32 or 64 bits, adds to it or subtracts from it, and stores it back, with no
/// other use of the old or the new value. With zero for the old value, it would store the amount.
struct Addition {
  llvm::LoadInst *Load;
  llvm::StoreInst *Store;
};

std::optional<Addition> additionEndingIn(llvm::StoreInst &Store);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_ADDITIONS_H
