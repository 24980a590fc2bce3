#include "compiler/nvptx/Occupancy.h"

#include "compiler/lower/KernelInterface.h"
#include "compiler/lower/Reductions.h"
#include "compiler/lower/Regions.h"
#include "compiler/nvptx/Divisions.h"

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

/// ptxas calls a subroutine for these, and what lives across a call cannot use all the registers.
bool callsForDivision(const Instruction &I) {
  return I.getOpcode() == Instruction::FDiv || isLongDivision(I);
}

} // namespace

void noteLightReduction(Function &Kernel) {
  SmallVector<Function *> Bodies{&Kernel};
  for (CallInst *Region : callsIn(Kernel, isRegion))
    Bodies.push_back(Region->getCalledFunction());
  ptrdiff_t Operations = 0;
  for (Function *Body : Bodies) {
    if (any_of(instructions(Body), callsForDivision))
      return;
    Operations += count_if(instructions(Body), IsaPred<BinaryOperator>);
  }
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
