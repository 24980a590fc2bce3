#include "compiler/plan/Tallies.h"

#include "compiler/plan/Assumptions.h"
#include "compiler/plan/Effects.h"
#include "compiler/plan/PointerUses.h"
#include "compiler/plan/SharedMemory.h"
#include "compiler/reader/Regions.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

/// Every launch of the kernel pays for this with some of its cache.
constexpr uint64_t MostBytes = 8 << 10;

/// What Address lies in, as the kernel's own code would name it. Null if that varies.
const Value *originOf(const Value *Address, const Function &Kernel) {
  const SmallVector<const Value *, 2> Objects = objectsAt(Address);
  if (Objects.size() != 1)
    return nullptr;
  if (const auto *Inside = dyn_cast<Argument>(Objects[0]); Inside && Inside->getParent() != &Kernel)
    return originOf(Inside->getParent()->user_back()->getOperand(Inside->getArgNo()), Kernel);
  const auto *Load = dyn_cast<LoadInst>(Objects[0]);
  if (!Load)
    return Objects[0];
  // Constructs that are not combined hand a pointer on by reference.
  const auto *Variable = dyn_cast_or_null<AllocaInst>(originOf(Load->getPointerOperand(), Kernel));
  if (!Variable || !Variable->getAllocatedType()->isPointerTy())
    return nullptr;
  const auto *Held = dyn_cast_or_null<Argument>(soleValueOf(*Variable));
  return Held ? originOf(Held, Kernel) : nullptr;
}

bool addsToInteger(const AtomicRMWInst &Update) {
  return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub}, Update.getOperation()) &&
         is_contained({32U, 64U}, Update.getType()->getScalarSizeInBits());
}

class Search {
public:
  explicit Search(Function &Kernel) : Kernel(Kernel) {}

  Verdict run(TallyPlan &Plan) {
    for (Function *Body : kernelAndRegions(Kernel))
      for (Instruction &I : instructions(*Body))
        if (const Verdict Found = visit(I); !Found)
          return Found;
    for (auto &[Number, Updates] : Additions) {
      Argument *Parameter = Kernel.getArg(Number);
      const Type *Element = Updates[0]->getType();
      if (!(Others & bitOf(*Parameter)) && Parameter->getDereferenceableBytes() <= MostBytes &&
          all_of(Updates, [&](const AtomicRMWInst *Each) { return Each->getType() == Element; }))
        Plan.Tallies.push_back({Parameter, Updates});
    }
    if (Plan.Tallies.empty())
      return Verdict::no("no small array of integers is only added to");
    // A reference says how large its object is.
    uint64_t Wanted = 0;
    for (const Tally &Each : Plan.Tallies) {
      const uint64_t Known = Each.Parameter->getDereferenceableBytes();
      Wanted = std::max(Wanted, Known ? alignTo(Known, 8) : MostBytes);
      Plan.Tallied |= bitOf(*Each.Parameter);
    }
    Plan.Bytes = std::min(Wanted, alignDown(MostBytes / Plan.Tallies.size(), 8));
    Plan.Reached = Reached;
    return sharedBudget(Kernel) >= 2 * MostBytes ? Verdict::yes()
                                                 : Verdict::no("shared memory is taken");
  }

private:
  Verdict visit(Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    if (Call &&
        ((isRegion(*Call) && I.getFunction() == &Kernel) || roleOf(*Call) == Role::StaticLoop))
      return Verdict::yes();
    auto *Update = dyn_cast<AtomicRMWInst>(&I);
    const bool IsBlind = Update && Update->use_empty() && !Update->isVolatile();
    const std::optional<Touches> All =
        IsBlind ? Touches{{Update->getPointerOperand(), true}} : Known.of(I);
    if (!All || I.isVolatile() || (I.isAtomic() && !IsBlind))
      return Verdict::no("the kernel may communicate");
    for (const Touch &Each : *All) {
      const Value *Origin = originOf(Each.Address, Kernel);
      if (Origin && (isa<AllocaInst>(Origin) || isConstantObject(Origin)))
        continue;
      const auto *Parameter = dyn_cast_or_null<Argument>(Origin);
      if (!Parameter || !bitOf(*Parameter))
        return Verdict::no("the kernel uses memory that the launch cannot place");
      Reached |= bitOf(*Parameter);
      if (Update && addsToInteger(*Update))
        Additions[Parameter->getArgNo()].push_back(Update);
      else
        Others |= bitOf(*Parameter);
    }
    return Verdict::yes();
  }

  Function &Kernel;
  Effects Known;
  MapVector<unsigned, SmallVector<AtomicRMWInst *>> Additions;
  uint32_t Reached = 0, Others = 0;
};

} // namespace

TallyPlan planTallies(Function &Kernel, bool IsPlainLoop) {
  if (none_of(kernelAndRegions(Kernel),
              [](Function *Body) { return any_of(instructions(*Body), IsaPred<AtomicRMWInst>); }))
    return {};
  TallyPlan Plan;
  Plan.Applies = IsPlainLoop ? Search(Kernel).run(Plan) : Verdict::no("it is not one plain loop");
  return *Plan.Applies ? Plan : TallyPlan{Plan.Applies};
}

} // namespace ferry
