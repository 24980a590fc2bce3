#include "passes/Cancellation.h"

#include "common/DeviceInterface.h"
#include "passes/Calls.h"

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

} // namespace

void prepareCancellation(Function &F, const Runtime &Library) {
  if (hasPointFor(F, abi::Cancellable::Parallel)) {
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
