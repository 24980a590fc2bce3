/// \file
/// The calls into an OpenMP runtime that front ends emit, by what they do. Clang and flang use the
/// same names.
#ifndef FERRY_COMPILER_READER_RUNTIMECALLS_H
#define FERRY_COMPILER_READER_RUNTIMECALLS_H

#include "compiler/ir/Calls.h"

#include "llvm/Support/Error.h"

namespace ferry {

enum class Role : uint8_t {
  None,
  KernelEntry,
  KernelExit,
  Fork,
  BlockSize,
  Plumbing, ///< Does nothing on a GPU, and gives only what goes back to the runtime.
  Allocate, ///< For an `allocate` clause.
  DistributeLoop,
  StaticLoop,
  EndStaticLoop,
  DispatchedLoop,
  DispatchStep, ///< Any later call for a DispatchedLoop.
  ReduceRegion,
  ReduceLeague,
  CopyPrivate,
  Cancel,
  CancellationPoint,
  NewTask,
  RunTask,
  BeginUndeferredTask,
  EndUndeferredTask,
  Taskloop,
  Print,
  // In host code:
  Launch,
  Update,
  EnterData,
  NewTargetTask,
};

/// None for any other callee, and for a call without the operands that its role needs.
Role roleOf(const llvm::CallBase &Call);
bool hasRole(const llvm::CallBase &Call, llvm::ArrayRef<Role> Roles);
CallList callsIn(llvm::Function &F, llvm::ArrayRef<Role> Roles);

/// Whether the call may use or change the state of an OpenMP construct.
bool isConstructCall(const llvm::CallBase &Call);

/// In host code: whether the call runs a function among its operands on a team of threads.
bool startsHostTeam(const llvm::CallBase &Call);
/// In host code: whether the callee is libomp's, or one that may use a device.
bool callsLibomp(const llvm::CallBase &Call);
bool usesDevices(const llvm::Function &Callee);

/// Fails if device code has a call with a known name and unknown operands. Afterwards no call into
/// the runtime is opaque.
llvm::Error acceptRuntimeCalls(llvm::Module &M);

/// In host code with deferred target tasks: binds its calls about tasks to Ferry's library, even
/// where libomp comes first in the process.
void bindTaskCalls(llvm::Module &M);

/// In host code: gives the two ends of each `target data` entry points of their own.
void bindDataScopes(llvm::Module &M);

} // namespace ferry

#endif // FERRY_COMPILER_READER_RUNTIMECALLS_H
