/// \file
/// What a program does with an address, followed through the functions of the module.
#ifndef FERRY_COMPILER_PLAN_POINTERUSES_H
#define FERRY_COMPILER_PLAN_POINTERUSES_H

#include "llvm/IR/Instruction.h"

namespace ferry {

/// Each flag means "may".
struct PointerUses {
  bool Writes = false;
  bool Escapes = false; ///< Stored somewhere, or given to unknown code: anything may happen.
  bool EntersRegion = false;
  bool Reads = false;
  bool IsCompared = false; ///< With another address, so that a copy would not do.

  bool onlyReads() const { return !Writes && !Escapes; }
  bool staysWithThread() const { return !Escapes && !EntersRegion; }
};

/// Skip names the instructions whose uses do not count.
PointerUses findUses(const llvm::Value &Pointer,
                     llvm::function_ref<bool(const llvm::Instruction &)> Skip = nullptr);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_POINTERUSES_H
