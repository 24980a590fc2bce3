#include "compiler/reader/Cancellation.h"

#include "compiler/ir/Operations.h"
#include "compiler/reader/RuntimeCalls.h"

using namespace llvm;

namespace ferry {

bool mayBeCancelled(Function &F, abi::Cancellable Kind) {
  return any_of(callsIn(F, {Role::Cancel, Role::CancellationPoint}), [&](const CallInst *Point) {
    return equals(Point->getArgOperand(2), static_cast<uint64_t>(Kind));
  });
}

} // namespace ferry
