#include "compiler/cpu/CpuSchedules.h"

#include "abi/DeviceInterface.h"
#include "compiler/reader/Loops.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace ferry {
namespace {

int64_t repaired(int64_t Schedule) {
  constexpr int64_t BalancedChunks = 45, Monotonic = 1 << 29;
  switch (Schedule & ~abi::ScheduleModifiers) {
  // For `simd: static, n` libomp gives one piece and no stride, yet Clang's code steps on by it.
  case BalancedChunks:
    return abi::StaticChunked;
  // Otherwise libomp's threads steal work, and the `lastprivate` value can be overwritten.
  case abi::Dynamic:
    return abi::Dynamic | Monotonic;
  default:
    return Schedule;
  }
}

} // namespace

void repairCpuSchedules(Module &M) {
  if (!M.getModuleFlag("openmp-device"))
    return;
  for (Function &F : M)
    for (CallInst *Start : callsIn(F, {Role::StaticLoop, Role::DispatchedLoop})) {
      auto *Old = cast<ConstantInt>(scheduleOf(*Start));
      scheduleOf(*Start) = ConstantInt::get(Old->getType(), repaired(Old->getSExtValue()));
    }
}

} // namespace ferry
