#include "compiler/lower/Kernels.h"

#include "compiler/host/RegionFacts.h"
#include "compiler/lower/Accumulators.h"
#include "compiler/lower/ForkedKernel.h"
#include "compiler/lower/KernelInterface.h"
#include "compiler/lower/Locals.h"
#include "compiler/lower/Loops.h"
#include "compiler/lower/Reductions.h"
#include "compiler/lower/Regions.h"
#include "compiler/lower/ThreadContext.h"
#include "compiler/lower/VariableArrays.h"
#include "compiler/nvptx/Divisions.h"
#include "compiler/nvptx/Occupancy.h"
#include "compiler/plan/EvenTeams.h"
#include "compiler/plan/Replication.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::Execution;
using abi::KernelShape;

constexpr uint32_t HardwareMaxThreads = 1024;
constexpr uint32_t TeamThreads = 128;
constexpr uint32_t LoopThreads = 256;

bool isForSpirv(const Function &Kernel) {
  return Kernel.getCallingConv() == CallingConv::SPIR_KERNEL;
}

/// Brings the regions of called functions into the kernel, where they are cheapest to start.
void inlineForkingCalls(Function &Kernel) {
  int Budget = 64; // Ends recursion. What is left over forks through the runtime.
  inlineCalls(Kernel, [&](const CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    return Callee && !isRegion(Call) && !Call.isNoInline() && reaches(*Callee, isRegion) &&
           Budget-- > 0;
  });
}

/// Whether a kernel forks, or could tell that its teams have no threads to spare.
bool needsThreads(Function &Kernel, const Runtime &Library) {
  return reaches(Kernel, [&](const CallBase &Call) {
    return mayFork(Call, Library) ||
           is_contained({"omp_get_max_threads", "omp_get_thread_limit", "omp_get_num_procs"},
                        calleeName(Call));
  });
}

bool mayPrint(Function &Kernel, const Runtime &Library) {
  return reaches(Kernel, [&](const CallBase &Call) {
    return Library.isOpaque(Call) ||
           is_contained({"vprintf", "__llvm_omp_vprintf", "puts", "putchar", "__kmpc_error"},
                        calleeName(Call));
  });
}

Execution chooseExecution(Function &Kernel, bool IsSpmd, const Runtime &Library) {
  bool Miscompiled = any_of(StaticLoop::distributedIn(Kernel),
                            [](const StaticLoop &Loop) { return Loop.skipsIterations(); });
  if (!callsIn(Kernel, isRegion).empty())
    return IsSpmd && !Miscompiled && canReplicateTeamLocals(Kernel, Library) ? Execution::Lockstep
                                                                             : Execution::Forked;
  if (Miscompiled)
    return Execution::SoloThreads;
  // Without a region, Clang uses SPMD mode only for `simd`, in which none may start.
  return IsSpmd || !needsThreads(Kernel, Library) ? Execution::SoloTeams : Execution::Forked;
}

KernelShape chooseShape(Function &Kernel, Execution Mode) {
  if (Mode == Execution::SoloTeams)
    return KernelShape::Serial;
  bool SharesPieces = any_of(StaticLoop::distributedIn(Kernel),
                             [](const StaticLoop &Loop) { return !Loop.innerRegions().empty(); });
  return SharesPieces || Mode == Execution::SoloThreads ? KernelShape::ThreadLoop
                                                        : KernelShape::TeamLoop;
}

/// The team that the kernel's num_threads clauses need; the most if one is not constant.
uint32_t threadsAskedFor(Function &Kernel) {
  uint32_t Most = 0;
  reaches(Kernel, [&](const CallBase &Call) {
    if (isRegion(Call)) {
      auto *Threads = dyn_cast<ConstantInt>(regionThreads(Call));
      Most = std::max<int64_t>(Most, Threads ? Threads->getSExtValue() : HardwareMaxThreads);
    }
    return false;
  });
  return std::min(Most, HardwareMaxThreads);
}

abi::KernelTraits chooseTraits(Function &Kernel, const KernelEnvironment &Environment,
                               Execution Mode) {
  KernelShape Shape = chooseShape(Kernel, Mode);
  abi::KernelTraits Traits{.AbiVersion = abi::Version,
                           .Shape = Shape,
                           .MaxThreads = UnboundedThreads,
                           .DefaultThreads =
                               Shape == KernelShape::TeamLoop ? TeamThreads : LoopThreads,
                           .SlotBytes = Environment.SlotBytes};
  // If this limit did come from a clause, the launch says so again.
  uint32_t ClangsDefaultThreads = isForSpirv(Kernel) ? 256 : 128;
  if (Mode != Execution::SoloTeams && Environment.MaxThreads &&
      Environment.MaxThreads != ClangsDefaultThreads)
    Traits.MaxThreads = std::min(Environment.MaxThreads, HardwareMaxThreads);
  if (Mode == Execution::Forked || Mode == Execution::Lockstep)
    Traits.DefaultThreads = std::max(Traits.DefaultThreads, threadsAskedFor(Kernel));
  else if (usesTeamMemory(Kernel)) // Each solo thread would need a copy of its own.
    Traits.MaxThreads = 1;
  bool Reduces =
      reaches(Kernel, [](const CallBase &Call) { return calleeName(Call) == ParallelReduceName; });
  if (Traits.SlotBytes ||
      (Shape == KernelShape::ThreadLoop && (Mode == Execution::Forked || Reduces)))
    Traits.Flags |= abi::PrefersResidentGrid;
  for (CallInst *Region : callsIn(Kernel, isRegion))
    if (any_of(instructions(Region->getCalledFunction()), isLongDivision))
      Traits.Flags |= abi::PrefersLongThreads;
  return Traits;
}

/// Returns whether the kernel became one flat loop.
bool lowerDistribute(Function &Kernel, const abi::KernelTraits &Traits, const Runtime &Library) {
  auto Pieces =
      Traits.Flags & abi::PrefersResidentGrid ? StaticLoop::Pieces::Many : StaticLoop::Pieces::Few;
  bool Flat = false;
  for (const StaticLoop &Loop : StaticLoop::distributedIn(Kernel)) {
    Flat = Loop.canFlatten();
    if (Flat)
      Loop.flatten(Pieces, Library);
    else
      Loop.lower(abi::Sharing::Teams, Pieces, Library);
  }
  return Flat;
}

void addEntryAndExit(Function &Kernel, const Runtime &Library) {
  IRBuilder<> Builder(startOfCode(Kernel));
  Library.call(Builder, "__ferry_begin_kernel", Kernel.getArg(0));
  Library.callOnReturn(Kernel, "__ferry_end_kernel", Kernel.getArg(0));
}

void lowerBareKernel(Function &Kernel, const Runtime &Library) {
  beginContext(Kernel, Execution::Lockstep, Library);
  publishKernel(Kernel, {.AbiVersion = abi::Version,
                         .Shape = KernelShape::Bare,
                         .MaxThreads = UnboundedThreads,
                         .DefaultThreads = TeamThreads});
}

} // namespace

void lowerKernel(Function &Kernel, const Runtime &Library, Promoter Promote) {
  std::optional<KernelEnvironment> Environment = takeEnvironment(Kernel);
  if (Environment && !Environment->IsSpmd)
    inlineForkingCalls(Kernel);
  makeLocalsPrivate(Kernel, Library);
  if (!Environment)
    return lowerBareKernel(Kernel, Library);
  Promote(Kernel);

  Execution Mode = chooseExecution(Kernel, Environment->IsSpmd, Library);
  recordExecution(Kernel, Mode);
  abi::KernelTraits Traits = chooseTraits(Kernel, *Environment, Mode);
  if (Mode != Execution::Forked && shareAccumulators(Kernel, Library))
    Traits.SlotBytes = 0;
  noteLightReduction(Kernel);
  // These need a block to wait for another, or the host to see a running kernel's writes.
  if (!isForSpirv(Kernel))
    Traits.Flags |= abi::CarriesParcel | abi::TimesItself | abi::MarksItsStart |
                    (mayPrint(Kernel, Library) ? 0U : abi::SignalsCompletion);
  if (Mode == Execution::Lockstep && !Traits.SlotBytes && hasEvenTeams(Kernel))
    Traits.Flags |= abi::HasEvenTeams;
  bool Flat = lowerDistribute(Kernel, Traits, Library);
  lowerWorksharing(Kernel, Library);
  Traits.LateParameters = lowerTeamsReduction(Kernel, Mode, Library);

  if (Mode == Execution::Forked) {
    placeVariableArrays(Kernel, Library);
    captureByValue(Kernel, Library);
    Promote(Kernel);
    if (shareTeamLocals(Kernel, Library))
      Traits.Flags |= abi::PrefersResidentGrid;
    buildForkLoop(Kernel, Library);
  } else {
    for (CallInst *Region : callsIn(Kernel, isRegion))
      lowerLockstepRegion(*Region, !Flat, Library);
  }
  if (Traits.Flags & abi::CarriesParcel)
    addEntryAndExit(Kernel, Library);
  beginContext(Kernel, Mode, Library);
  publishKernel(Kernel, Traits);
}

} // namespace ferry
