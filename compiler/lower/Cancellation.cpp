#include "compiler/lower/Cancellation.h"

#include "compiler/ir/Variables.h"
#include "compiler/reader/Cancellation.h"
#include "compiler/reader/RuntimeCalls.h"

using namespace llvm;

namespace ferry {

void prepareCancellation(Function &F, const Runtime &Library) {
  if (mayBeCancelled(F, abi::Cancellable::Parallel)) {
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
