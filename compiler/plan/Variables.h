/// \file
/// Decides where the variables of a Forked team live. A GPU thread's stack is private to it.
#ifndef FERRY_COMPILER_PLAN_VARIABLES_H
#define FERRY_COMPILER_PLAN_VARIABLES_H

#include "compiler/plan/Verdict.h"
#include "compiler/reader/Regions.h"

namespace ferry {

/// What a private variable-length array has before it needs the heap.
inline constexpr uint64_t ArrayRoomBytes = 1024;

/// A variable of the team whose address a region is given.
struct CapturePlan {
  Region Inner;
  unsigned Index;
  Verdict ByValue; ///< Whether each thread gets a copy, which can live in a register.
  llvm::Type *Scalar;
};

/// A variable that other threads than the main one may reach.
struct TeamLocal {
  llvm::AllocaInst *Local;
  uint64_t Bytes;
  bool IsOnHeap; ///< Otherwise it is in shared memory.
};

struct VariablePlan {
  llvm::SmallVector<CapturePlan> Captures;
  llvm::SmallVector<TeamLocal> Locals; ///< Smallest first.
};

VariablePlan planTeamVariables(llvm::Function &Kernel, uint64_t SharedBudget);

/// The same choice of locals for any other function, whose thread may turn out to be a main one.
llvm::SmallVector<llvm::AllocaInst *> reachableLocals(llvm::Function &F);

/// Whether those cannot lie on the main thread's stack in shared memory.
bool mayNeedHeap(llvm::ArrayRef<llvm::AllocaInst *> Locals);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_VARIABLES_H
