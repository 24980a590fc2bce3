/// \file
/// What a program does with an address, followed through the functions of the module.
#ifndef FERRY_COMPILER_PLAN_POINTERUSES_H
#define FERRY_COMPILER_PLAN_POINTERUSES_H

#include "llvm/IR/Argument.h"
#include "llvm/IR/Instructions.h"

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

/// As onlyReads, but this also follows the address through the local variables that hold it.
bool isOnlyRead(const llvm::Argument &Pointer);

/// Whether the number is only subtracted from other addresses, or they from it. That is how Clang
/// finds a section's offset.
bool isOnlySubtracted(const llvm::PtrToIntInst &Address);

/// What is stored to Variable, if nothing else may write to it. Or null.
const llvm::Value *soleValueOf(const llvm::AllocaInst &Variable);

/// The parameter that Value is, or whose low 32 bits it has, also by way of variables that never
/// hold anything else. Or null.
const llvm::Argument *parameterBehind(const llvm::Value &Value, unsigned Depth = 0);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_POINTERUSES_H
