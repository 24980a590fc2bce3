/// \file
/// Finds the updates of memory that an atomic addition could make.
#ifndef FERRY_COMPILER_PLAN_ADDITIONS_H
#define FERRY_COMPILER_PLAN_ADDITIONS_H

#include "llvm/IR/Instructions.h"

namespace ferry {

/// `*p = *p + Amount` or `*p = *p - Amount`, with no other use of the old or the new value.
struct Addition {
  llvm::LoadInst *Load;
  llvm::BinaryOperator *Sum;
  llvm::StoreInst *Store;
};

std::optional<Addition> additionEndingIn(llvm::StoreInst &Store);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_ADDITIONS_H
