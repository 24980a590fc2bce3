#include "compiler/cpu/CpuSchedules.h"

#include "abi/DeviceInterface.h"
#include "compiler/reader/Loops.h"
#include "compiler/reader/RuntimeCalls.h"

using namespace llvm;

namespace ferry {

void repairCpuSchedules(Module &M) {
  constexpr int64_t Monotonic = 1 << 29;
  if (!M.getModuleFlag("openmp-device"))
    return;
  for (Function &F : M)
    for (CallInst *Start : callsIn(F, Role::DispatchedLoop)) {
      const auto *Old = cast<ConstantInt>(scheduleOf(*Start));
      const int64_t Kind = Old->getSExtValue() & ~abi::ScheduleModifiers;
      if (Kind == abi::Dynamic || Kind == abi::Runtime)
        scheduleOf(*Start) = ConstantInt::get(Old->getType(), Kind | Monotonic);
    }
}

} // namespace ferry
