#include "passes/Occupancy.h"

#include "passes/KernelInterface.h"
#include "passes/Reductions.h"
#include "passes/Regions.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char LightAttribute[] = "ferry-light-reduction";
/// About half of these go to the bounds of the loops.
constexpr ptrdiff_t MaxOperations = 40;

/// The linker refuses a callee with more registers than its kernel.
bool hasUnboundedCallee(Function &Kernel) {
  return !callsIn(Kernel, [](const CallBase &Call) {
            StringRef Name = calleeName(Call);
            return !Call.isInlineAsm() && !Name.starts_with("llvm.") &&
                   !Name.contains("syncPartOfBlock");
          }).empty();
}

} // namespace

void noteLightReduction(Function &Kernel) {
  ptrdiff_t Operations = count_if(instructions(Kernel), IsaPred<BinaryOperator>);
  for (CallInst *Region : callsIn(Kernel, isRegion))
    Operations += count_if(instructions(Region->getCalledFunction()), IsaPred<BinaryOperator>);
  if (Operations <= MaxOperations && !Kernel.hasOptNone() &&
      reaches(Kernel, [](const CallBase &Call) {
        return calleeName(Call) == ParallelReduceName || calleeName(Call) == TeamsReduceName;
      }))
    Kernel.addFnAttr(LightAttribute);
}

void boundLightReductions(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(LightAttribute) && !hasUnboundedCallee(F))
      demandFullOccupancy(F);
}

} // namespace ferry
