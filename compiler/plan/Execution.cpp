#include "compiler/plan/Execution.h"

#include "compiler/plan/Reductions.h"
#include "compiler/plan/Replication.h"
#include "compiler/plan/SharedMemory.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/Loops.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Execution;

ExecutionPlan repeatOrFork(Function &Kernel) {
  RepetitionPlan Plan = planRepetition(Kernel, sharedBudget(Kernel));
  if (!Plan.Repeats)
    return {Execution::Forked, Plan.Repeats.obstacle()};
  return {Execution::Lockstep, "the team's own code is repeated or guarded", std::move(Plan)};
}

} // namespace

bool asksAboutThreads(const CallBase &Call) {
  return is_contained({"omp_get_max_threads", "omp_get_thread_limit", "omp_get_num_procs"},
                      calleeName(Call));
}

bool asksAboutGrid(const CallBase &Call) {
  const StringRef Name = calleeName(Call);
  return Name.starts_with("omp_") || Name.starts_with("ompx_") || Name.contains("read.ptx.sreg");
}

Verdict isTuned(const Function &Kernel) {
  return Kernel.hasOptNone() || Kernel.getCallingConv() == CallingConv::SPIR_KERNEL
             ? Verdict::no("it is not optimised for an NVIDIA GPU")
             : Verdict::yes();
}

ExecutionPlan planExecution(Function &Kernel) {
  const KernelFacts::Style Written = KernelFacts::of(Kernel).Written;
  if (Written == KernelFacts::Style::Bare)
    return {Execution::Lockstep, "it is bare"};
  const bool ForAllThreads = Written == KernelFacts::Style::AllThreads;
  const bool SkipsIterations =
      any_of(StaticLoop::distributedIn(Kernel),
             [](const StaticLoop &Loop) { return Loop.skipsIterations(); });
  if (!Region::in(Kernel).empty()) {
    if (SkipsIterations)
      return {Execution::Forked, "the body of its 'teams loop' holds a region"};
    if (!ForAllThreads)
      return repeatOrFork(Kernel);
    for (Function *Body : kernelAndRegions(Kernel))
      if (!all_of(Reduction::in(*Body),
                  [](const Reduction &Each) { return static_cast<bool>(canMoveValues(Each)); }))
        return {Execution::Forked,
                "a reduction needs one copy of its variables for the whole team"};
    if (!canReplicateTeamLocals(Kernel))
      return repeatOrFork(Kernel);
    return {Execution::Lockstep, "the team only starts regions"};
  }
  if (SkipsIterations)
    return {Execution::SoloThreads, "its 'teams loop' holds no region"};
  // Without a region that style means `simd`, in which none may start.
  if (!ForAllThreads && reaches(Kernel, mayFork))
    return {Execution::Forked, "a function that it calls may start a region"};
  if (!ForAllThreads && reaches(Kernel, asksAboutThreads))
    return {Execution::Forked, "it asks how many threads a team has"};
  return {Execution::SoloTeams, "it starts no region"};
}

} // namespace ferry
