#include "compiler/lower/Cancellation.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Calls.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// OpenMP wants a cancellation point in the very text of its construct, so no callee has one.
bool hasPointFor(Function &F, abi::Cancellable Kind) {
  return !callsIn(F, [&](const CallBase &Call) {
            return is_contained({"__kmpc_cancel", "__kmpc_cancellationpoint"}, calleeName(Call)) &&
                   cast<ConstantInt>(Call.getArgOperand(2))->equalsInt(static_cast<uint32_t>(Kind));
          }).empty();
}

/// Whether Barrier lies on the way out that Clang gives a thread which has seen the cancellation.
bool followsCancellation(const CallInst &Barrier) {
  const BasicBlock *Before = Barrier.getParent()->getSinglePredecessor();
  const auto *Branch = Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
  return Branch && Branch->getSuccessor(0) == Barrier.getParent() &&
         any_of(*Before, [](const Instruction &I) {
           return isa<CallInst>(I) && calleeName(cast<CallInst>(I)).starts_with("__kmpc_cancel");
         });
}

/// A barrier is a cancellation point, but Clang makes none of it for a GPU. As it gives no way out
/// from there, a thread that leaves does not destroy the region's locals.
void leaveAtBarriers(Function &Region, const Runtime &Library) {
  CallList Barriers = callsIn(Region, "__kmpc_barrier");
  erase_if(Barriers, [](const CallInst *Barrier) { return followsCancellation(*Barrier); });
  for (CallInst *Barrier : Barriers) {
    IRBuilder<> Builder(Barrier);
    Value *Cancelled = Builder.CreateIsNotNull(
        Library.call(Builder, "__kmpc_cancel_barrier", SmallVector<Value *>(Barrier->args())));
    Instruction *End = SplitBlockAndInsertIfThen(Cancelled, Barrier, /*Unreachable=*/true);
    ReplaceInstWithInst(End, ReturnInst::Create(Region.getContext()));
    Barrier->eraseFromParent();
  }
}

} // namespace

void prepareCancellation(Function &F, const Runtime &Library) {
  if (hasPointFor(F, abi::Cancellable::Parallel)) {
    leaveAtBarriers(F, Library);
    IRBuilder<> Builder(startOfCode(F));
    Library.call(Builder, "__ferry_enter_cancellable_region");
    Library.callOnReturn(F, "__ferry_leave_cancellable_region", {});
  }
  if (!hasPointFor(F, abi::Cancellable::Loop) && !hasPointFor(F, abi::Cancellable::Sections))
    return;
  for (StringRef Start : {"__kmpc_for_static_init_", "__kmpc_dispatch_init_"})
    for (CallInst *Call : callsIn(F, Start)) {
      IRBuilder<> Builder(Call);
      Library.call(Builder, "__ferry_enter_cancellable_loop");
    }
}

} // namespace ferry
