#include "compiler/plan/KernelPlan.h"

#include "compiler/ir/Operations.h"
#include "compiler/plan/Cost.h"
#include "compiler/plan/PointerUses.h"
#include "compiler/plan/SharedMemory.h"
#include "compiler/plan/Twins.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Execution;
using abi::KernelShape;

constexpr uint32_t HardwareMaxThreads = 1024;
constexpr uint32_t TeamThreads = 128;
constexpr uint32_t LoopThreads = 256;

bool mayPrint(const CallBase &Call) {
  return isOpaque(Call) || roleOf(Call) == Role::Print ||
         is_contained({"vprintf", "puts", "putchar", "fputs", "fputc", "putc", "__ferry_fprintf"},
                      calleeName(Call));
}

KernelShape chooseShape(Function &Kernel, Execution Mode) {
  if (Mode == Execution::SoloTeams)
    return KernelShape::Serial;
  bool SharesPieces = any_of(StaticLoop::distributedIn(Kernel),
                             [](const StaticLoop &Loop) { return !Loop.innerRegions().empty(); });
  return SharesPieces || Mode == Execution::SoloThreads ? KernelShape::ThreadLoop
                                                        : KernelShape::TeamLoop;
}

/// What the kernel's num_threads clauses ask for.
struct Demand {
  uint32_t Constant = 0;               ///< The most of any that is one.
  const Argument *Parameter = nullptr; ///< What the others are, unless IsUnknown.
  bool IsUnknown = false;
  bool HasDefault = false; ///< Some region may have no clause.

  explicit Demand(Function &Kernel) {
    reaches(Kernel, [&](const CallBase &Call) {
      HasDefault |= isOpaque(Call);
      if (isRegion(Call))
        add(Region(Call).threads(), Kernel);
      return false;
    });
  }

  void add(const Value *Threads, const Function &Kernel) {
    if (const auto *Number = dyn_cast<ConstantInt>(Threads)) {
      Constant = std::clamp<int64_t>(Number->getSExtValue(), Constant, HardwareMaxThreads);
      HasDefault |= Number->getSExtValue() <= 0;
      return;
    }
    const Argument *Found = parameterBehind(*Threads);
    IsUnknown |= !Found || Found->getParent() != &Kernel || (Parameter && Parameter != Found);
    Parameter = Found;
  }
};

void honourClauses(abi::KernelTraits &Traits, Function &Kernel) {
  const Demand Asked(Kernel);
  if (!Asked.Constant && !Asked.Parameter && !Asked.IsUnknown) {
    Traits.Flags |= abi::AllowsSmallerTeams;
    return;
  }
  Traits.LeastThreads = std::max(Asked.Constant, Asked.HasDefault ? Traits.DefaultThreads : 1);
  Traits.DefaultThreads =
      Asked.Parameter || Asked.IsUnknown ? HardwareMaxThreads : Traits.LeastThreads;
  if (Asked.IsUnknown)
    return;
  if (Asked.Parameter)
    Traits.ThreadsParameter = Asked.Parameter->getArgNo();
  else if (!Asked.HasDefault && !reaches(Kernel, asksAboutThreads))
    Traits.MaxThreads = std::min(Traits.MaxThreads, Asked.Constant); // Any more would be idle.
}

void chooseTeamSize(KernelPlan &Plan) {
  Function &Kernel = *Plan.Kernel;
  abi::KernelTraits &Traits = Plan.Traits;
  const Execution Mode = Plan.Runs.Mode;
  Traits.DefaultThreads = Traits.Shape == KernelShape::TeamLoop ? TeamThreads : LoopThreads;
  if (const uint32_t Limit = KernelFacts::of(Kernel).ThreadLimit;
      Limit && Mode != Execution::SoloTeams)
    Traits.MaxThreads = std::min(Limit, HardwareMaxThreads);
  if (Mode == Execution::Forked || Mode == Execution::Lockstep)
    honourClauses(Traits, Kernel);
  else if (usesTeamMemory(Kernel)) // Each solo thread would need a copy of its own.
    Traits.MaxThreads = 1;
}

uint32_t chooseGridFlags(const KernelPlan &Plan) {
  Function &Kernel = *Plan.Kernel;
  uint32_t Flags = 0;
  if (!Reduction::in(Kernel).empty() || !Plan.Sums.Accumulators.empty() ||
      (Plan.Traits.Shape == KernelShape::ThreadLoop &&
       (Plan.Runs.hasMainThread() || reaches(Kernel, isReduction))))
    Flags |= abi::PrefersResidentGrid;
  for (const Region &Inner : Region::in(Kernel))
    if (any_of(instructions(Inner.body()), isLongDivision))
      Flags |= abi::PrefersLongThreads;
  return Flags;
}

Verdict hasEvenTeams(const KernelPlan &Plan) {
  if (Plan.Runs.hasMainThread() || Plan.Runs.Mode != Execution::Lockstep || !Plan.isFlat())
    return Verdict::no("it is not one flat loop");
  return Plan.reducesOverLeague() ? Verdict::no("it reduces over the league")
                                  : hasBriefIterations(*Plan.Kernel);
}

Verdict canBatch(const KernelPlan &Plan) {
  if (const Verdict Found = isTuned(*Plan.Kernel) && Plan.EvenTeams; !Found)
    return Found;
  if (Plan.Traits.Flags & (abi::PrefersResidentGrid | abi::PrefersLongThreads))
    return Verdict::no("its threads have many iterations already");
  if (reaches(*Plan.Kernel, asksAboutGrid))
    return Verdict::no("it may tell which iterations share a thread");
  return Verdict::yes();
}

} // namespace

bool KernelPlan::isFlat() const {
  return any_of(Loops, [](const LoopPlan &Each) { return Each.Among == abi::Sharing::FlatOuter; });
}

KernelPlan planKernel(Function &Kernel, AccumulatorPlan Sums) {
  KernelPlan Plan{&Kernel,
                  std::move(Sums),
                  planExecution(Kernel),
                  {.AbiVersion = abi::Version,
                   .Shape = KernelShape::Bare,
                   .MaxThreads = UnboundedThreads,
                   .DefaultThreads = TeamThreads,
                   .Parameters = static_cast<uint32_t>(Kernel.arg_size())}};
  if (KernelFacts::of(Kernel).Written == KernelFacts::Style::Bare)
    return Plan;
  abi::KernelTraits &Traits = Plan.Traits;
  Traits.Shape = chooseShape(Kernel, Plan.Runs.Mode);
  chooseTeamSize(Plan);
  Traits.Flags |= chooseGridFlags(Plan);
  Plan.Loops =
      planKernelLoops(Kernel, Traits.Flags & abi::PrefersResidentGrid ? Pieces::Many : Pieces::Few);

  // Hoisting pays only where a thread has several iterations, and they are brief.
  for (LoopPlan &Each : Plan.Loops)
    if (Each.Among == abi::Sharing::FlatInner)
      Each.MayHoist = (Traits.Flags & (abi::PrefersResidentGrid | abi::PrefersLongThreads)) &&
                      hasBriefIterations(Kernel);

  Traits.TotalBytes = Plan.Sums.TotalBytes;
  Plan.Reductions = planReductions(Kernel, Plan.Runs.hasMainThread());
  for (const ReductionPlan &Each : Plan.Reductions) {
    if (Each.usesSlots()) {
      Traits.SlotBytes = std::max<uint64_t>(Traits.SlotBytes, slotLayout(Each.Reduce).back());
      Traits.LateParameters = Each.LateParameters;
      Traits.Flags |= abi::ReducesAnyGrid;
    }
    Traits.Flags |= Each.Moves ? 0U : abi::PrefersFewTeams;
  }

  Plan.Atomics =
      planTallies(Kernel, Plan.isFlat() && !Plan.Runs.hasMainThread() && !Plan.reducesOverLeague());
  Traits.Tallied = Plan.Atomics.Tallied;
  Traits.Reached = Plan.Atomics.Reached;
  Traits.TallyBytes = Plan.Atomics.Bytes;

  constexpr uint64_t MostForTeam = 32 << 10; // With more, a multiprocessor would hold few teams.
  if (Plan.Runs.Mode == Execution::Forked)
    Plan.Variables = planTeamVariables(Kernel, std::min(sharedBudget(Kernel), MostForTeam));
  if (any_of(Plan.Variables.Locals, [](const TeamLocal &Each) { return Each.IsOnHeap; }))
    Traits.Flags |= abi::PrefersResidentGrid;

  // These need a block to wait for another, or the host to see a running kernel's writes.
  if (Kernel.getCallingConv() != CallingConv::SPIR_KERNEL)
    Traits.Flags |= abi::CarriesParcel | abi::TimesItself | abi::MarksItsStart |
                    (reaches(Kernel, mayPrint) ? 0U : abi::SignalsCompletion);
  Plan.EvenTeams = hasEvenTeams(Plan);
  Traits.Flags |= Plan.EvenTeams ? abi::HasEvenTeams : 0U;
  Plan.Batches = canBatch(Plan);
  for (LoopPlan &Each : Plan.Loops)
    Each.MayBatch = Plan.Batches && Each.Among == abi::Sharing::FlatInner;
  planTwins(Plan);
  return Plan;
}

} // namespace ferry
