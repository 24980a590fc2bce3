#include "compiler/reader/Regions.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char BundleName[] = "ferry.parallel";

} // namespace

bool isRegion(const CallBase &Call) { return Call.getOperandBundle(BundleName).has_value(); }

bool mayFork(const CallBase &Call) { return isRegion(Call) || isOpaque(Call); }

bool teamCodeReaches(Function &Kernel, CallTest Test) {
  auto Passes = [&](const CallBase &Call) { return !isRegion(Call) && reaches(Call, Test); };
  return !callsIn(Kernel, Passes).empty();
}

Region::Region(const CallBase &Call) : Call(cast<CallInst>(const_cast<CallBase *>(&Call))) {
  assert(isRegion(Call));
}

SmallVector<Region, 2> Region::in(Function &F) {
  return map_to_vector<2>(callsIn(F, isRegion), [](CallInst *Each) { return Region(*Each); });
}

Region Region::create(IRBuilderBase &Builder, Function &Body, ArrayRef<Value *> Captured,
                      Value *Condition, Value *Threads) {
  return Region(*Builder.CreateCall(
      &Body, Captured, OperandBundleDef(BundleName, std::vector<Value *>{Condition, Threads})));
}

SmallVector<Capture> Region::captures() const {
  return map_to_vector(body().args(), [&](Argument &Parameter) {
    return Capture{Call->getArgOperand(Parameter.getArgNo()), &Parameter};
  });
}

bool Region::hasDefaultSize() const {
  auto *Condition = dyn_cast<ConstantInt>(condition());
  auto *Threads = dyn_cast<ConstantInt>(threads());
  return Condition && !Condition->isZero() && Threads && Threads->isNegative();
}

Value *Region::clause(unsigned Index) const { return Call->getOperandBundleAt(0).Inputs[Index]; }

SmallVector<Function *> kernelAndRegions(Function &Kernel) {
  SmallVector<Function *> Bodies;
  for (const Region &Inner : Region::in(Kernel))
    if (!is_contained(Bodies, &Inner.body()))
      Bodies.push_back(&Inner.body());
  Bodies.push_back(&Kernel);
  return Bodies;
}

} // namespace ferry
