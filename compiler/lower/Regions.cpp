#include "compiler/lower/Regions.h"

#include "compiler/lower/Reductions.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char BundleName[] = "ferry.parallel";

/// The operands of __kmpc_parallel_51 and __kmpc_parallel_60.
enum ParallelOperand { Condition = 2, Threads = 3, Outlined = 5, Captures = 7 };

void createRegion(IRBuilderBase &Builder, Function &Body, ArrayRef<Value *> Arguments,
                  Value *Condition, Value *Threads) {
  Builder.CreateCall(&Body, Arguments,
                     OperandBundleDef(BundleName, std::vector<Value *>{Condition, Threads}));
}

void exposeRegion(CallInst &Call) {
  IRBuilder<> Builder(&Call);
  auto &Body = *cast<Function>(Call.getArgOperand(Outlined)->stripPointerCasts());
  // The first two parameters point to thread numbers, which only ever go back to the runtime.
  for (unsigned I : {0, 1}) {
    AllocaInst *Zero = createLocal(Body, Builder.getInt32Ty(), Align(4));
    IRBuilder<>(Zero->getNextNode()).CreateStore(Builder.getInt32(0), Zero);
    Body.getArg(I)->replaceAllUsesWith(Zero);
    Body.removeParamAttr(I, Attribute::NoUndef);
  }
  SmallVector<Value *> Arguments(2, ConstantPointerNull::get(Builder.getPtrTy()));
  for (Argument &Parameter : drop_begin(Body.args(), 2)) {
    Value *Slot = Builder.CreateConstGEP1_32(Builder.getPtrTy(), Call.getArgOperand(Captures),
                                             Parameter.getArgNo() - 2);
    Value *Capture = Builder.CreateLoad(Builder.getPtrTy(), Slot);
    Arguments.push_back(Builder.CreatePointerCast(Capture, Parameter.getType()));
  }
  createRegion(Builder, Body, Arguments, Call.getArgOperand(Condition),
               Call.getArgOperand(Threads));
  Call.eraseFromParent();
}

bool isOutlinedByClang(const Function &F) {
  StringRef Name = F.getName();
  return F.hasLocalLinkage() &&
         (Name.starts_with("__omp_offloading_") || Name.starts_with("_omp_reduction_") ||
          Name.contains("_omp_outlined") || Name.contains(CombinerName));
}

PackedRegion pack(IRBuilderBase &Builder, CallInst &Region) {
  return packRegion(Builder, *Region.getCalledFunction(), SmallVector<Value *>(Region.args()));
}

} // namespace

void exposeRegions(Module &M) {
  for (Function &F : M) {
    if (isOutlinedByClang(F))
      markAsHelper(F);
    for (StringRef Name : {"__kmpc_parallel_51", "__kmpc_parallel_60"})
      for (CallInst *Call : callsIn(F, Name))
        exposeRegion(*Call);
  }
  inlineHelpers(M, [](const CallBase &Call) {
    return !isRegion(Call) && !calleeName(Call).contains(CombinerName);
  });
}

bool isRegion(const CallBase &Call) { return Call.getOperandBundle(BundleName).has_value(); }

bool mayFork(const CallBase &Call, const Runtime &Library) {
  return isRegion(Call) || Library.isOpaque(Call);
}

bool teamCodeReaches(Function &Kernel, CallTest Test) {
  auto Passes = [&](const CallBase &Call) { return !isRegion(Call) && reaches(Call, Test); };
  return !callsIn(Kernel, Passes).empty();
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): every region has the bundle.
Value *regionCondition(const CallBase &Region) {
  return Region.getOperandBundle(BundleName)->Inputs[0];
}

Value *regionThreads(const CallBase &Region) {
  return Region.getOperandBundle(BundleName)->Inputs[1];
}
// NOLINTEND(bugprone-unchecked-optional-access)

bool hasDefaultSize(const CallBase &Region) {
  auto *Condition = dyn_cast<ConstantInt>(regionCondition(Region));
  auto *Threads = dyn_cast<ConstantInt>(regionThreads(Region));
  return Condition && !Condition->isZero() && Threads && Threads->isNegative();
}

void retargetRegion(CallInst &Region, Function &Body, ArrayRef<Value *> Arguments) {
  IRBuilder<> Builder(&Region);
  createRegion(Builder, Body, Arguments, regionCondition(Region), regionThreads(Region));
  Region.eraseFromParent();
}

PackedRegion packRegion(IRBuilderBase &Builder, Function &Outlined, ArrayRef<Value *> Arguments) {
  auto *Record = StructType::get(Builder.getContext(), Outlined.getFunctionType()->params());
  AllocaInst *Packed = createLocal(*Builder.GetInsertBlock()->getParent(), Record);
  Function *Body = createHelper(Outlined, Builder.getPtrTy(), Outlined.getName() + "_packed");
  IRBuilder<> Inside(&Body->getEntryBlock());
  SmallVector<Value *> Unpacked;
  for (auto [I, Argument] : enumerate(Arguments)) {
    Builder.CreateStore(Argument, Builder.CreateStructGEP(Record, Packed, I));
    Unpacked.push_back(
        Inside.CreateLoad(Argument->getType(), Inside.CreateStructGEP(Record, Body->getArg(0), I)));
  }
  Inside.CreateCall(&Outlined, Unpacked);
  Inside.CreateRetVoid();
  return {Body, Packed};
}

void lowerLockstepRegion(CallInst &Region, bool Join, const Runtime &Library) {
  IRBuilder<> Builder(&Region);
  auto [Body, Arguments] = pack(Builder, Region);
  Library.call(
      Builder, "__ferry_parallel_lockstep",
      {regionCondition(Region), regionThreads(Region), Body, Arguments, Builder.getInt1(Join)});
  Region.eraseFromParent();
}

void lowerOtherRegions(Module &M, const Runtime &Library) {
  for (Function &F : M)
    for (CallInst *Region : callsIn(F, isRegion)) {
      IRBuilder<> Builder(Region);
      auto [Body, Arguments] = pack(Builder, *Region);
      if (isOutlinedByClang(F))
        Library.call(Builder, "__ferry_parallel_nested", {Body, Arguments});
      else
        Library.call(Builder, "__ferry_parallel_orphaned",
                     {regionCondition(*Region), regionThreads(*Region), Body, Arguments,
                      Builder.getInt32(Region->arg_size())});
      Region->eraseFromParent();
    }
}

} // namespace ferry
