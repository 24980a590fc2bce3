#include "compiler/cpu/CpuSchedules.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Calls.h"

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

bool repairCpuSchedules(Module &M) {
  constexpr unsigned ScheduleOperand = 2;
  if (!M.getModuleFlag("openmp-device"))
    return false;
  bool Changed = false;
  for (Function &F : M)
    for (StringRef Name : {"__kmpc_for_static_init_", "__kmpc_dispatch_init_"})
      for (CallInst *Init : callsIn(F, Name))
        if (auto *Old = dyn_cast<ConstantInt>(Init->getArgOperand(ScheduleOperand))) {
          Constant *New = ConstantInt::get(Old->getType(), repaired(Old->getSExtValue()));
          Init->setArgOperand(ScheduleOperand, New);
          Changed |= New != Old;
        }
  return Changed;
}

} // namespace ferry
