#include "compiler/nvptx/Occupancy.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/LaunchBounds.h"
#include "compiler/lower/Kernels.h"

using namespace llvm;

namespace ferry {
namespace {

/// The linker refuses a callee with more registers than its kernel. The runtime's barriers have
/// few.
bool hasUnboundedCallee(Function &Kernel) {
  return !callsIn(Kernel, [](const CallBase &Call) {
            StringRef Name = calleeName(Call);
            return !Call.isInlineAsm() && !Name.starts_with("llvm.") &&
                   !Name.contains("syncPartOfBlock") && !Name.contains("syncRemainingThreads");
          }).empty();
}

} // namespace

void boundRegisters(Module &M) {
  constexpr uint32_t RegistersPerMultiprocessor = 65536, ThreadsPerMultiprocessor = 2048;
  for (Function &F : M)
    if (F.hasFnAttribute(FullOccupancyAttribute) && !hasUnboundedCallee(F))
      limitRegisters(F, RegistersPerMultiprocessor / ThreadsPerMultiprocessor);
}

} // namespace ferry
