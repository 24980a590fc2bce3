#include "compiler/pipeline/Steps.h"

#include "compiler/cpu/CpuSchedules.h"
#include "compiler/host/Entries.h"
#include "compiler/host/Items.h"
#include "compiler/host/OpenAcc.h"
#include "compiler/host/RegionFacts.h"
#include "compiler/host/RunAhead.h"
#include "compiler/host/Sections.h"
#include "compiler/host/TemplateCalls.h"
#include "compiler/host/Threads.h"
#include "compiler/host/VirtualCalls.h"
#include "compiler/ir/Verify.h"
#include "compiler/lower/Allocated.h"
#include "compiler/lower/Atomics.h"
#include "compiler/lower/Cancellation.h"
#include "compiler/lower/CopyPrivate.h"
#include "compiler/lower/IndirectCalls.h"
#include "compiler/lower/LibraryCalls.h"
#include "compiler/lower/Locals.h"
#include "compiler/lower/Loops.h"
#include "compiler/lower/Recursion.h"
#include "compiler/lower/Reductions.h"
#include "compiler/lower/Regions.h"
#include "compiler/lower/StaticLocals.h"
#include "compiler/lower/Tasks.h"
#include "compiler/lower/ThreadContext.h"
#include "compiler/lower/Twins.h"
#include "compiler/lower/Unforked.h"
#include "compiler/lower/ValueMovers.h"
#include "compiler/lower/VariableArrays.h"
#include "compiler/nvptx/Divisions.h"
#include "compiler/nvptx/FastForm.h"
#include "compiler/nvptx/MathCalls.h"
#include "compiler/nvptx/Packing.h"
#include "compiler/nvptx/Retries.h"
#include "compiler/nvptx/SharedAlignment.h"
#include "compiler/nvptx/StackAtomics.h"
#include "compiler/plan/Description.h"
#include "compiler/reader/Clang.h"
#include "compiler/reader/Kernels.h"
#include "compiler/reader/RuntimeCalls.h"
#include "compiler/reader/flang/Flang.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ferry {
namespace {

/// OpenMPOpt acts on these flags, and would assume LLVM's runtime.
void dropModuleFlag(Module &M, StringRef Key) {
  NamedMDNode *Flags = M.getModuleFlagsMetadata();
  SmallVector<MDNode *> All(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : All)
    if (cast<MDString>(Flag->getOperand(1))->getString() != Key)
      Flags->addOperand(Flag);
}

/// Makes a step of a function that takes the module.
template <auto Rewrite> Error onModule(const Work &On) {
  if constexpr (std::is_void_v<decltype(Rewrite(On.M))>)
    return Rewrite(On.M), Error::success();
  else
    return Rewrite(On.M);
}

/// Makes a step of a function that takes one function and the runtime.
template <auto Rewrite> Error onFunctions(const Work &On) {
  for (Function &F : On.M)
    if constexpr (std::is_void_v<decltype(Rewrite(F, *On.Library))>)
      Rewrite(F, *On.Library);
    else if (Error Failure = Rewrite(F, *On.Library))
      return Failure;
  return Error::success();
}

Error read(const Work &On) {
  On.Library->claimFunctions();
  if (Error Failure = readClangsCode(On.M))
    return Failure;
  // At -O0, functions without constructs keep their variables for the debugger.
  for (Function &F : On.M)
    if (!F.isDeclaration() && (!F.hasOptNone() || hasConstructs(F)))
      On.Promote(F);
  return Error::success();
}

Error lowerKernels(const Work &On) {
  for (Function &F : On.M)
    if (isKernel(F)) {
      prepareKernel(F, On.Promote);
      AccumulatorPlan Sums = planAccumulators(F);
      Accumulation Adding(Sums, F, *On.Library);
      const KernelPlan Plan = planKernel(F, std::move(Sums));
      recordPlan(Plan);
      lowerKernel(Plan, Adding, *On.Library, On.Promote);
    }
  return Error::success();
}

/// Gives all that no kernel's plan has dealt with its general form.
Error lowerFunctions(const Work &On) {
  const Runtime &Library = *On.Library;
  for (Function &F : On.M) {
    if (F.isDeclaration())
      continue;
    for (const Reduction &Reduce : Reduction::in(F))
      lowerReduction(planReduction(Reduce), Library);
    placeVariableArrays(F, Library);
    if (!isKernel(F) && !isHelper(F) && !isUnforked(F))
      shareFunctionLocals(F, Library);
    for (const LoopPlan &Plan : planLoops(F))
      lowerLoop(Plan, Library);
    lowerDispatchedLoops(F);
    dropVectorHints(F);
  }
  lowerOtherRegions(On.M, Library);
  beginContextsOfStructors(On.M, Library);
  return Error::success();
}

/// LLVM shuns it on GPUs, where a condition may differ between threads. But one that a loop does
/// not change is nearly always a parameter.
void allowUnswitching() {
  constexpr StringRef Name = "enable-nontrivial-unswitch";
  if (cl::Option *Found = cl::getRegisteredOptions().lookup(Name);
      Found && !Found->getNumOccurrences())
    Found->addOccurrence(0, Name, "true");
}

Error linkRuntime(const Work &On) {
  Module &M = On.M;
  if (Error Failure = On.Library->link())
    return Failure;
  inlineHelpers(M, [](const CallBase &) { return true; });
  makeTwins(M);
  resolveContexts(M);
  if (Triple(M.getTargetTriple()).isNVPTX())
    allowUnswitching();
  dropModuleFlag(M, "openmp-device");
  // LLVM 19's back end allows these only under the flag.
  if (!M.getNamedGlobal("llvm.global_ctors") && !M.getNamedGlobal("llvm.global_dtors"))
    dropModuleFlag(M, "openmp");
  return verify(M, "cannot lower this file's OpenMP constructs for the GPU, which is a bug in "
                   "Ferry or in Clang: ");
}

/// For a device, OpenMPOpt overlooks what a parallel region writes to its team's variables.
void keepOpenMPOptOffCpuDevice(Module &M) {
  if (M.getModuleFlag("openmp-device"))
    dropModuleFlag(M, "openmp");
}

void replaceAllRetries(Module &M) { for_each(M, replaceRetries); }
void lowerAllStackAtomics(Module &M) { for_each(M, lowerStackAtomics); }

template <auto Rewrite> void inOptimisedKernels(Module &M) {
  for (Function &F : M)
    if (isKernel(F) && !F.hasOptNone())
      Rewrite(F);
}

constexpr Step Steps[] = {
#if LLVM_VERSION_MAJOR >= 22
    {"ferry-split-fortran", Stage::Host, onModule<flang::splitFortran>},
    {"ferry-fortran-on-cpu", Stage::Host, onModule<flang::adoptFortran>},
    {"ferry-fortran-on-gpu", Stage::Device, onModule<flang::adoptFortran>},
#endif
    {"ferry-check-kernels", Stage::Device, onModule<checkKernels>},
    {"ferry-declared-on-gpu", Stage::Device, onModule<publishDeclaredGlobals>},
    {"ferry-record-names", Stage::Device, onModule<recordNames>},
    {"ferry-allocated", Stage::Device, onFunctions<alignAllocatedVariables>},
    {"ferry-read", Stage::Device, read},
    {"ferry-virtual-functions", Stage::Device, onModule<publishVirtualFunctions>},
    {"ferry-library-calls", Stage::Device, onFunctions<callLibrary>},
    {"ferry-tasks", Stage::Device, onFunctions<lowerTasks>},
    {"ferry-value-movers", Stage::Device, onFunctions<replaceValueMovers>},
    {"ferry-static-locals", Stage::Device, onFunctions<guardStaticLocals>},
    {"ferry-indirect-calls", Stage::Device, onFunctions<translateHostAddresses>},
    {"ferry-cancellation", Stage::Device, onFunctions<prepareCancellation>},
    {"ferry-dispatch", Stage::Device, onFunctions<prepareDispatch>},
    {"ferry-ordered-atomics", Stage::Device, onFunctions<lowerOrderedAtomics>},
    {"ferry-copyprivate", Stage::Device, onFunctions<lowerCopyPrivate>},
    {"ferry-recursion", Stage::Device, onModule<noteRecursion>},
    {"ferry-kernels", Stage::Device, lowerKernels},
    {"ferry-unforked", Stage::Device, onModule<copyForUnforkedCallers>},
    {"ferry-functions", Stage::Device, lowerFunctions},
    {"ferry-link-runtime", Stage::Device, linkRuntime},
    {"ferry-seal-math", Stage::Device, onModule<sealMathCalls>},

    {"ferry-report-data", Stage::Host, onModule<reportImplicitData>},
    {"ferry-declared", Stage::Host, onModule<publishDeclaredGlobals>},
    {"ferry-name-constructs", Stage::Host, onModule<nameConstructs>},
    {"ferry-template-calls", Stage::Host, onModule<placeTemplatesAtCalls>},
    {"ferry-sections", Stage::Host, onModule<describeSections>},
    {"ferry-private-copies", Stage::Host, onModule<keepPrivateCopies>},
    {"ferry-member-pointers", Stage::Host, onModule<markMemberPointers>},
    {"ferry-numbers", Stage::Host, onModule<markArraysOfNumbers>},
    {"ferry-version", Stage::Host, onModule<markVersion>},
    {"ferry-check-cpu-kernels", Stage::Host, onModule<checkKernels>},
    {"ferry-cpu-schedules", Stage::Host, onModule<repairCpuSchedules>},
    {"ferry-cpu-no-openmp-opt", Stage::Host, onModule<keepOpenMPOptOffCpuDevice>},
    {"ferry-virtual-tables", Stage::Host, onModule<publishVirtualTables>},
    {"ferry-bind-tasks", Stage::Host, onModule<bindTaskCalls>},
    {"ferry-bind-scopes", Stage::Host, onModule<bindDataScopes>},
    {"ferry-announce-threads", Stage::Host, onModule<announceThreads>},

    {"ferry-retries", Stage::Late, onModule<replaceAllRetries>},
    {"ferry-stack-atomics", Stage::Late, onModule<lowerAllStackAtomics>},
    {"ferry-pack-teams", Stage::Late, onModule<inOptimisedKernels<packTeams>>},
    {"ferry-unfinished-twins", Stage::Late, onModule<dropUnfinishedTwins>},
    {"ferry-divisions", Stage::Late, onModule<inOptimisedKernels<speedUpDivisions>>},
    {"ferry-fast-forms", Stage::Late, onModule<inOptimisedKernels<addFastForm>>},
    {"ferry-shared-alignment", Stage::Late, onModule<inOptimisedKernels<alignSharedAccesses>>},

    {"ferry-run-ahead", Stage::HostLate, onModule<letHostRunAhead>},
};

} // namespace

ArrayRef<Step> allSteps() { return Steps; }

} // namespace ferry
