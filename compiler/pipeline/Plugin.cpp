/// \file
/// The pass plugin: runs the steps of Steps.h in Clang's pipeline, or by name under `opt`.
#include "compiler/cpu/PrivateArrays.h"
#include "compiler/lower/IndirectCalls.h"
#include "compiler/nvptx/Batches.h"
#include "compiler/nvptx/Lanes.h"
#include "compiler/nvptx/MathCalls.h"
#include "compiler/nvptx/Unrolling.h"
#include "compiler/pipeline/Steps.h"
#include "compiler/plan/Description.h"
#include "compiler/reader/flang/StackArrays.h"
#include "compiler/spirv/Handover.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/GVN.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/Cloning.h"
#if LLVM_VERSION_MAJOR < 22
#include "llvm/Passes/PassPlugin.h"
#else
#include "llvm/Plugins/PassPlugin.h"
#endif

using namespace llvm;

namespace ferry {
namespace {

bool applies(Stage Which, const Module &M) {
  const auto Target = Triple(M.getTargetTriple());
  if (Which == Stage::Late)
    return Target.isNVPTX();
  const bool NeedsLowering =
      (Target.isNVPTX() || Target.isSPIRV()) && M.getModuleFlag("openmp-device");
  return NeedsLowering == (Which == Stage::Device);
}

Error runSteps(Stage Which, StringRef Only, const Work &On) {
  for (const Step &Each : allSteps())
    if (Each.Runs == Which && (Only.empty() || Each.Name == Only))
      if (Error Failure = Each.Run(On))
        return Failure;
  return Error::success();
}

Error runOnDevice(Module &M, StringRef Only, FunctionAnalysisManager &Functions) {
  auto Promote = [&](Function &F) {
    SROAPass(SROAOptions::PreserveCFG).run(F, Functions);
    Functions.clear(F, F.getName());
  };
  Functions.clear();
  const bool ForSpirv = Triple(M.getTargetTriple()).isSPIRV();
  Expected<Runtime> Library = Runtime::load(M, ForSpirv ? "ferry-spirv.bc" : "ferry-nvptx.bc");
  if (!Library)
    return Library.takeError();
  auto Lower = [&] { return runSteps(Stage::Device, Only, {M, &*Library, Promote}); };
#if LLVM_VERSION_MAJOR >= 22
  if (ForSpirv)
    return lowerForSpirv(M, Library->module(), Lower);
#endif
  return Lower();
}

/// Runs the steps of one stage, or the one that is named.
struct StagePass : PassInfoMixin<StagePass> {
  explicit StagePass(Stage Which, StringRef Only = "") : Which(Which), Only(Only) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    if (!applies(Which, M))
      return PreservedAnalyses::all();
    auto &Functions = Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    if (Error Failure = Which == Stage::Device ? runOnDevice(M, Only, Functions)
                                               : runSteps(Which, Only, {M, nullptr, nullptr}))
      M.getContext().emitError("ferry: " + toString(std::move(Failure)));
    return PreservedAnalyses::none();
  }

  Stage Which;
  StringRef Only;
};

/// Takes the front end's code or lowered code, and changes neither.
struct PlanPrinter : PassInfoMixin<PlanPrinter> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    const std::unique_ptr<Module> Copy = CloneModule(M);
    StagePass(Stage::Device).run(*Copy, Analyses);
    Analyses.clear(*Copy, Copy->getName());
    for (const Function &F : *Copy) {
      const std::vector<PlanLine> Lines = recordedPlan(F);
      if (!Lines.empty())
        errs() << "plan of " << F.getName() << '\n';
      for (const PlanLine &Line : Lines)
        errs() << "  " << Line.Text << '\n';
    }
    return PreservedAnalyses::all();
  }
};

struct MathPass : PassInfoMixin<MathPass> {
  static bool isRequired() { return true; }

  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    if (!openMathCalls(M))
      return PreservedAnalyses::all();
    FunctionPassManager Tidying;
    Tidying.addPass(InstCombinePass());
    Tidying.addPass(GVNPass());
    Tidying.addPass(SimplifyCFGPass());
    ModulePassManager Passes;
    Passes.addPass(AlwaysInlinerPass());
    Passes.addPass(createModuleToFunctionPassAdaptor(std::move(Tidying)));
    return Passes.run(M, Analyses);
  }
};

struct LookupPass : PassInfoMixin<LookupPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    return applies(Stage::Late, *F.getParent()) && dropNeedlessLookups(F)
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};

struct PrivateArrayPass : PassInfoMixin<PrivateArrayPass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return doubtParallelLoops(Analyses.getResult<LoopAnalysis>(F),
                              Analyses.getResult<ScalarEvolutionAnalysis>(F))
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};

struct LanePass : PassInfoMixin<LanePass> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return applies(Stage::Late, *F.getParent()) &&
                   shareSimdLoops(F, Analyses.getResult<DominatorTreeAnalysis>(F),
                                  Analyses.getResult<LoopAnalysis>(F),
                                  Analyses.getResult<ScalarEvolutionAnalysis>(F))
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};

/// Makes a pass of a rewrite that lengthens a GPU's loops.
template <auto Rewrite> struct GrowingPass : PassInfoMixin<GrowingPass<Rewrite>> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    return applies(Stage::Late, *F.getParent()) && !F.hasOptSize() &&
                   Rewrite(Analyses.getResult<LoopAnalysis>(F),
                           Analyses.getResult<ScalarEvolutionAnalysis>(F))
               ? PreservedAnalyses::none()
               : PreservedAnalyses::all();
  }
};
using LoadingLoopPass = GrowingPass<unrollLoadingLoops>;
using BatchPass =
    GrowingPass<[](LoopInfo &Loops, ScalarEvolution &) { return markBatches(Loops); }>;

#if LLVM_VERSION_MAJOR >= 22
/// A part of ferry-fortran-on-gpu.
struct StackArrayPass : PassInfoMixin<StackArrayPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    flang::moveArraysToStack(M);
    return PreservedAnalyses::none();
  }
};
#endif

bool addByName(StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  const Step *Found = find_if(allSteps(), [&](const Step &Each) { return Each.Name == Name; });
  if (Found != allSteps().end())
    Passes.addPass(StagePass(Found->Runs, Found->Name));
  else if (Name == "ferry-device")
    Passes.addPass(StagePass(Stage::Device));
  else if (Name == "ferry-open-math")
    Passes.addPass(MathPass());
  else if (Name == "ferry-lookups")
    Passes.addPass(createModuleToFunctionPassAdaptor(LookupPass()));
  else if (Name == "ferry-private-arrays")
    Passes.addPass(createModuleToFunctionPassAdaptor(PrivateArrayPass()));
  else if (Name == "ferry-lanes")
    Passes.addPass(createModuleToFunctionPassAdaptor(LanePass()));
  else if (Name == "ferry-loading-loops")
    Passes.addPass(createModuleToFunctionPassAdaptor(LoadingLoopPass()));
  else if (Name == "ferry-batches")
    Passes.addPass(createModuleToFunctionPassAdaptor(BatchPass()));
#if LLVM_VERSION_MAJOR >= 22
  else if (Name == "ferry-stack-arrays")
    Passes.addPass(StackArrayPass());
#endif
  else if (Name == "print<ferry-plan>")
    Passes.addPass(PlanPrinter());
  else
    return false;
  return true;
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(addByName);
  Builder.registerPipelineStartEPCallback([](ModulePassManager &Passes, OptimizationLevel) {
    Passes.addPass(StagePass(Stage::Host));
    Passes.addPass(StagePass(Stage::Device));
  });
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(LookupPass()); });
  Builder.registerOptimizerEarlyEPCallback(
      [](ModulePassManager &Passes, auto...) { Passes.addPass(MathPass()); });
  Builder.registerVectorizerStartEPCallback([](FunctionPassManager &Passes, OptimizationLevel) {
    Passes.addPass(PrivateArrayPass());
    Passes.addPass(LanePass());
    Passes.addPass(LoadingLoopPass());
    Passes.addPass(BatchPass());
  });
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes, auto...) {
    Passes.addPass(StagePass(Stage::Late));
    Passes.addPass(StagePass(Stage::HostLate));
  });
}

} // namespace
} // namespace ferry

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ferry", FERRY_VERSION, ferry::registerPasses};
}
