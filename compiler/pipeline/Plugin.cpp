/// \file
/// The pass plugin: lowers the OpenMP constructs of a GPU module onto Ferry's device runtime before
/// any other pass runs, and adds to host code what Clang's calls leave out. docs/architecture.md
/// describes the result.
#include "compiler/cpu/CpuSchedules.h"
#include "compiler/host/RegionFacts.h"
#include "compiler/host/Sections.h"
#include "compiler/host/VirtualCalls.h"
#include "compiler/lower/Atomics.h"
#include "compiler/lower/Cancellation.h"
#include "compiler/lower/CopyPrivate.h"
#include "compiler/lower/IndirectCalls.h"
#include "compiler/lower/KernelInterface.h"
#include "compiler/lower/Kernels.h"
#include "compiler/lower/Locals.h"
#include "compiler/lower/Loops.h"
#include "compiler/lower/Recursion.h"
#include "compiler/lower/Reductions.h"
#include "compiler/lower/Regions.h"
#include "compiler/lower/StaticLocals.h"
#include "compiler/lower/Tasks.h"
#include "compiler/lower/ThreadContext.h"
#include "compiler/lower/ValueMovers.h"
#include "compiler/lower/VariableArrays.h"
#include "compiler/nvptx/Divisions.h"
#include "compiler/nvptx/Occupancy.h"
#include "compiler/spirv/Handover.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Scalar/SROA.h"
#if LLVM_VERSION_MAJOR < 22
#include "llvm/Passes/PassPlugin.h"
#else
#include "llvm/Plugins/PassPlugin.h"
#endif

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

/// At -O0, functions without constructs keep their variables for the debugger.
bool needsPromotion(Function &F) {
  return !F.isDeclaration() &&
         (!F.hasOptNone() || F.getName().contains("_omp_outlined") ||
          !callsIn(F, "__kmpc_for_static_").empty() || !callsIn(F, "__kmpc_nvptx_").empty() ||
          !callsIn(F, "__kmpc_copyprivate").empty());
}

/// A release build of Clang does not check the IR, and would turn a slip here into wrong code.
Error verify(const Module &M) {
  std::string Problem;
  raw_string_ostream Stream(Problem);
  bool HasInvalidDebugInfo = false;
  if (!verifyModule(M, &Stream, &HasInvalidDebugInfo))
    return Error::success();
  return createStringError("cannot lower this file's OpenMP constructs for the GPU, which is a bug "
                           "in Ferry or in Clang: " +
                           Problem);
}

Error lowerModule(Module &M, Promoter Promote) {
  Expected<Runtime> Library = Runtime::load(M);
  if (!Library)
    return Library.takeError();
  Library->redirectAllocation();
  Library->dropHostInlines();
  publishVirtualFunctions(M);
  restoreAllocatedLocals(M);
  exposeRegions(M);
  for (Function &F : M) {
    if (needsPromotion(F))
      Promote(F);
    lowerTasks(F, *Library);
    if (Error Failure = replaceValueMovers(F, *Library))
      return Failure;
    guardStaticLocals(F, *Library);
    translateHostAddresses(F, *Library);
    prepareCancellation(F, *Library);
    lowerOrderedAtomics(F, *Library);
    if (Error Failure = lowerCopyPrivate(F, *Library))
      return Failure;
  }

  noteRecursion(M);

  for (Function &F : M)
    if (isKernel(F))
      lowerKernel(F, *Library, Promote);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    makeLocalsPrivate(F, *Library);
    placeVariableArrays(F, *Library);
    if (!isKernel(F) && !isHelper(F))
      shareFunctionLocals(F, *Library);
    lowerWorksharing(F, *Library);
    dropVectorHints(F);
  }
  lowerOtherRegions(M, *Library);
  bool HasStructors = beginContextsOfStructors(M, *Library);

  if (Error Failure = Library->link())
    return Failure;
  inlineHelpers(M, [](const CallBase &) { return true; });
  resolveContexts(M, *Library);
  boundLightReductions(M);

  dropModuleFlag(M, "openmp-device");
  if (!HasStructors) // LLVM 19's back end allows them only under this flag.
    dropModuleFlag(M, "openmp");
  return verify(M);
}

bool describeHostCode(Module &M) {
  reportImplicitData(M);
  bool HasSections = describeSections(M);
  bool HasSchedules = repairCpuSchedules(M);
  return publishVirtualTables(M) || HasSections || HasSchedules;
}

PreservedAnalyses preservedUnless(bool Changed) {
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

Error lowerForTarget(Module &M, Promoter Promote) {
#if LLVM_VERSION_MAJOR >= 22
  if (M.getTargetTriple().isSPIRV())
    return lowerForSpirv(M, [&] { return lowerModule(M, Promote); });
#endif
  return lowerModule(M, Promote);
}

struct FerryPass : PassInfoMixin<FerryPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    Triple Target(M.getTargetTriple());
    if (!(Target.isNVPTX() || Target.isSPIRV()) || !M.getModuleFlag("openmp-device"))
      return preservedUnless(describeHostCode(M));
    auto &Functions = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    auto Promote = [&](Function &F) {
      SROAPass(SROAOptions::PreserveCFG).run(F, Functions);
      Functions.clear(F, F.getName());
    };
    Functions.clear();
    if (Error Failure = lowerForTarget(M, Promote))
      M.getContext().emitError("ferry: " + toString(std::move(Failure)));
    return PreservedAnalyses::none();
  }
};

/// The steps for NVIDIA GPUs that need to see the optimised code.
struct LatePass : PassInfoMixin<LatePass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (!Triple(M.getTargetTriple()).isNVPTX())
      return PreservedAnalyses::all();
    bool Changed = false;
    for (Function &F : M) {
      Changed |= lowerStackAtomics(F);
      if (isKernel(F) && !F.hasOptNone())
        Changed |= speedUpDivisions(F);
    }
    return preservedUnless(Changed);
  }
};

struct LookupPass : PassInfoMixin<LookupPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    return preservedUnless(Triple(F.getParent()->getTargetTriple()).isNVPTX() &&
                           dropNeedlessLookups(F));
  }
};

} // namespace
} // namespace ferry

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ferry", FERRY_VERSION, [](PassBuilder &Builder) {
            Builder.registerPipelineStartEPCallback(
                [](ModulePassManager &Passes, OptimizationLevel) {
                  Passes.addPass(ferry::FerryPass());
                });
            Builder.registerPeepholeEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
              Passes.addPass(ferry::LookupPass());
            });
            Builder.registerOptimizerLastEPCallback(
                [](ModulePassManager &Passes, auto...) { Passes.addPass(ferry::LatePass()); });
          }};
}
