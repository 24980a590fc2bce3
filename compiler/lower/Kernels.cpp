#include "compiler/lower/Kernels.h"

#include "compiler/ir/LaunchBounds.h"
#include "compiler/ir/Traits.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/ForkedKernel.h"
#include "compiler/lower/Guards.h"
#include "compiler/lower/Locals.h"
#include "compiler/lower/Loops.h"
#include "compiler/lower/Reductions.h"
#include "compiler/lower/Regions.h"
#include "compiler/lower/ThreadContext.h"
#include "compiler/lower/Twins.h"
#include "compiler/lower/Unforked.h"
#include "compiler/reader/Kernels.h"

using namespace llvm;

namespace ferry {
namespace {

/// Brings the regions of called functions into the kernel, where they are cheapest to start.
void inlineForkingCalls(Function &Kernel) {
  int Budget = 64; // Ends recursion. What is left over forks through the runtime.
  inlineCalls(Kernel, [&](const CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    return Callee && !isRegion(Call) && !Call.isNoInline() && reaches(*Callee, isRegion) &&
           Budget-- > 0;
  });
}

void addEntryAndExit(Function &Kernel, const Runtime &Library) {
  IRBuilder<> Builder(startOfCode(Kernel));
  Library.call(Builder, "__ferry_begin_kernel", Kernel.getArg(0));
  Library.callOnReturn(Kernel, "__ferry_end_kernel", Kernel.getArg(0));
}

void takeLaunchBlock(Function &Kernel) {
  LLVMContext &Context = Kernel.getContext();
  Type *Block = ArrayType::get(Type::getInt8Ty(Context), sizeof(abi::LaunchBlock));
  Kernel.addParamAttrs(
      0, AttrBuilder(Context).addByValAttr(Block).addAlignmentAttr(alignof(abi::LaunchBlock)));
  readFirstParameterInPlace(Kernel);
  // The kernel itself may fill what a parameter points to, from the parcel.
  for (Argument &Parameter : Kernel.args())
    Parameter.removeAttr(Attribute::NoAlias);
}

/// Gives the kernel the form and the traits that the host library expects.
void publish(Function &Kernel, const abi::KernelTraits &Traits) {
  takeLaunchBlock(Kernel);
  clearLaunchBounds(Kernel);
  if (Traits.MaxThreads != UnboundedThreads)
    limitThreads(Kernel, Traits.MaxThreads);
  publishTraits(Kernel, Traits);
}

} // namespace

void prepareKernel(Function &Kernel, Promoter Promote) {
  const KernelFacts::Style Written = KernelFacts::of(Kernel).Written;
  if (Written == KernelFacts::Style::MainThread)
    inlineForkingCalls(Kernel);
  if (Written != KernelFacts::Style::Bare)
    Promote(Kernel);
}

void lowerKernel(const KernelPlan &Plan, Accumulation &Adding, const Runtime &Library,
                 Promoter Promote) {
  Function &Kernel = *Plan.Kernel;
  Adding.tally(Plan.Atomics);
  for (const LoopPlan &Each : Plan.Loops)
    lowerLoop(Each, Library);
  if (Plan.Runs.Repetition)
    addGuards(*Plan.Runs.Repetition, Library);
  for (const ReductionPlan &Each : Plan.Reductions)
    lowerReduction(Each, Library);
  if (Plan.Runs.Mode == abi::Execution::Forked) {
    placeTeamVariables(Kernel, Plan.Variables, Library);
    Promote(Kernel);
    buildForkLoop(Kernel, Library);
  } else if (Plan.Traits.Shape != abi::KernelShape::Bare) {
    assert((Plan.Runs.Mode == abi::Execution::Lockstep || Region::in(Kernel).empty()) &&
           "a solo thread cannot fork");
    for (const Region &Inner : Region::in(Kernel))
      lowerLockstepRegion(Inner, !Plan.isFlat() && !Plan.Runs.Repetition, Library);
  }
  if (Plan.Runs.Mode != abi::Execution::Forked)
    markAsUnforked(Kernel);
  Adding.enclose();
  if (Plan.Traits.Flags & abi::CarriesParcel)
    addEntryAndExit(Kernel, Library);
  beginContext(Kernel, Plan.Runs.Mode, Library);
  publish(Kernel, Plan.Traits);
  for (const auto &[Kind, Wanted] : Plan.Twins)
    if (Wanted)
      askForTwin(Kernel, Kind);
}

} // namespace ferry
