#include "compiler/reader/Cancellation.h"

#include "compiler/ir/Operations.h"
#include "compiler/reader/RuntimeCalls.h"

using namespace llvm;

namespace ferry {
namespace {

/// Whether Barrier lies on the way out that Clang gives a thread which has seen the cancellation.
bool followsCancellation(const CallInst *Barrier) {
  const BasicBlock *Before = Barrier->getParent()->getSinglePredecessor();
  const auto *Branch = Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
  return Branch && Branch->getSuccessor(0) == Barrier->getParent() &&
         any_of(*Before, [](const Instruction &I) {
           return isa<CallInst>(I) &&
                  hasRole(cast<CallInst>(I),
                          {Role::Cancel, Role::CancellationPoint, Role::CancelBarrier});
         });
}

} // namespace

bool mayBeCancelled(Function &F, abi::Cancellable Kind) {
  return any_of(callsIn(F, {Role::Cancel, Role::CancellationPoint}), [&](const CallInst *Point) {
    return equals(Point->getArgOperand(2), static_cast<uint64_t>(Kind));
  });
}

CallList barriersWithoutExit(Function &Body) {
  CallList Barriers = callsIn(Body, Role::Barrier);
  erase_if(Barriers, followsCancellation);
  return Barriers;
}

} // namespace ferry
