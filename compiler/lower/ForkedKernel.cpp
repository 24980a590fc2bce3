#include "compiler/lower/ForkedKernel.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Resumption.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/Regions.h"

using namespace llvm;

namespace ferry {
namespace {

class ForkLoop {
public:
  ForkLoop(Function &Kernel, const Runtime &Library)
      : Kernel(Kernel), Library(Library), Builder(Kernel.getContext()),
        HasOrphans(teamCodeReaches(Kernel, mayFork)),
        SetsControls(teamCodeReaches(Kernel, [](const CallBase &Call) {
          return calleeName(Call).starts_with("omp_set_") || isOpaque(Call);
        })) {}

  void build() {
    const SmallVector<Region, 2> Regions = Region::in(Kernel);
    SmallVector<Instruction *> Returns;
    for (BasicBlock &Block : Kernel)
      if (isa<ReturnInst>(Block.getTerminator()))
        Returns.push_back(Block.getTerminator());

    buildSkeleton();
    for (auto [Index, Inner] : enumerate(Regions))
      addRegion(Inner, Builder.getInt32(Index + 1));
    for (Instruction *Return : Returns) {
      Builder.SetInsertPoint(Return);
      Library.call(Builder, "__ferry_post_plain_region", Builder.getInt32(abi::NoMoreRegions));
      Builder.CreateBr(Meet);
      Return->eraseFromParent();
    }
    spillAcrossResumptions(Kernel);
  }

private:
  BasicBlock *createBlock(StringRef Name) {
    return BasicBlock::Create(Kernel.getContext(), Name, &Kernel);
  }

  void buildSkeleton() {
    BasicBlock &Entry = Kernel.getEntryBlock();
    BasicBlock *Start = Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca(), "team.start");
    for (Instruction &I : make_early_inc_range(*Start))
      if (auto *Local = dyn_cast<AllocaInst>(&I); Local && isa<Constant>(Local->getArraySize()))
        Local->moveBefore(Entry, Entry.begin());
    if (HasOrphans) {
      Builder.SetInsertPoint(Start, Start->begin());
      Library.call(Builder, "__ferry_reset_shared_stack");
    }

    Top = createBlock("team.top");
    Meet = createBlock("team.meet");
    BasicBlock *Main = createBlock("team.main"), *Exit = createBlock("team.exit");
    Entry.getTerminator()->setSuccessor(0, Top);
    Builder.SetCurrentDebugLocation({});

    Builder.SetInsertPoint(Top);
    Finished = Builder.CreatePHI(Builder.getInt32Ty(), 2, "finished");
    Finished->addIncoming(Builder.getInt32(abi::NoMoreRegions), &Entry);
    Builder.CreateCondBr(Library.call(Builder, "__ferry_is_main_thread"), Main, Meet);

    Builder.SetInsertPoint(Main);
    Resume = Builder.CreateSwitch(Finished, Start);
    Builder.SetInsertPoint(Meet);
    Dispatch = Builder.CreateSwitch(Library.call(Builder, "__ferry_await_region"), Exit);
    Builder.SetInsertPoint(Exit);
    Builder.CreateRetVoid();

    if (HasOrphans) { // The main thread runs its part inside the called function.
      ConstantInt *Id = Builder.getInt32(abi::OrphanedRegion);
      beginCase(Id);
      Library.call(Builder, "__ferry_run_orphaned_region");
      Builder.CreateBr(Top);
    }
  }

  /// Starts the block that all threads run for region Id, which must go back to Top.
  void beginCase(ConstantInt *Id) {
    BasicBlock *Run = createBlock("team.region");
    Dispatch->addCase(Id, Run);
    Finished->addIncoming(Id, Run);
    Builder.SetInsertPoint(Run);
  }

  void addRegion(const Region &Inner, ConstantInt *Id) {
    CallInst &Start = Inner.call();
    bool Plain = Inner.hasDefaultSize() && !SetsControls;
    BasicBlock *Before = Start.getParent();
    Resume->addCase(Id, Before->splitBasicBlock(Start.getNextNode(), "team.resume"));
    Before->getTerminator()->setSuccessor(0, Meet);

    IRBuilder<> Main(&Start);
    if (Plain)
      Library.call(Main, "__ferry_post_plain_region", Id);
    else
      Library.call(Main, "__ferry_post_region", {Id, Inner.condition(), Inner.threads()});

    beginCase(Id);
    Builder.SetCurrentDebugLocation(Start.getDebugLoc());
    SmallVector<Value *> Values;
    for (Value *Argument : Start.args())
      Values.push_back(handOver(Argument, Main));
    auto [Body, Arguments] = packRegion(Builder, Inner.body(), Values);
    Library.call(Builder, Plain ? "__ferry_run_plain_region" : "__ferry_run_region",
                 {Body, Arguments});
    Builder.CreateBr(Top);
    Start.eraseFromParent();
  }

  /// Makes a value of the main thread's known to all. The kernel's parameters already are, and
  /// using them directly tells the back end which pointers are global.
  Value *handOver(Value *V, IRBuilderBase &Main) {
    if (isa<Constant, Argument>(V))
      return V;
    if (auto *Cast = dyn_cast<CastInst>(V))
      return Builder.CreateCast(Cast->getOpcode(), handOver(Cast->getOperand(0), Main),
                                V->getType());
    Module &M = *Kernel.getParent();
    Constant *Slot = createShared(M, V->getType(), M.getDataLayout().getPrefTypeAlign(V->getType()),
                                  "ferry_capture");
    Main.CreateStore(V, Slot);
    return Builder.CreateLoad(V->getType(), Slot);
  }

  Function &Kernel;
  const Runtime &Library;
  IRBuilder<> Builder;
  bool HasOrphans;   ///< The team's code may fork inside a call.
  bool SetsControls; ///< The team's code may change what its regions inherit.
  BasicBlock *Top = nullptr;
  BasicBlock *Meet = nullptr;
  PHINode *Finished = nullptr; ///< The region that ran last.
  SwitchInst *Resume = nullptr;
  SwitchInst *Dispatch = nullptr;
};

} // namespace

void buildForkLoop(Function &Kernel, const Runtime &Library) { ForkLoop(Kernel, Library).build(); }

} // namespace ferry
