#include "compiler/lower/Cancellation.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/Cancellation.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// A barrier is a cancellation point, but Clang makes none of it for a GPU. As it gives no way out
/// from there, a thread that leaves does not destroy the region's locals.
void leaveAtBarriers(Function &Region, const Runtime &Library) {
  for (CallInst *Barrier : barriersWithoutExit(Region)) {
    IRBuilder<> Builder(Barrier);
    Value *Cancelled = Library.call(Builder, "__ferry_cancel_barrier");
    Instruction *End = SplitBlockAndInsertIfThen(Cancelled, Barrier, /*Unreachable=*/true);
    ReplaceInstWithInst(End, ReturnInst::Create(Region.getContext()));
    Barrier->eraseFromParent();
  }
}

} // namespace

void prepareCancellation(Function &F, const Runtime &Library) {
  if (mayBeCancelled(F, abi::Cancellable::Parallel)) {
    leaveAtBarriers(F, Library);
    IRBuilder<> Builder(startOfCode(F));
    Library.call(Builder, "__ferry_enter_cancellable_region");
    Library.callOnReturn(F, "__ferry_leave_cancellable_region", {});
  }
  if (!mayBeCancelled(F, abi::Cancellable::Loop) && !mayBeCancelled(F, abi::Cancellable::Sections))
    return;
  for (CallInst *Start : callsIn(F, {Role::StaticLoop, Role::DispatchedLoop})) {
    IRBuilder<> Builder(Start);
    Library.call(Builder, "__ferry_enter_cancellable_loop");
  }
}

} // namespace ferry
