#include "compiler/plan/Effects.h"

#include "compiler/reader/RuntimeCalls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry {
namespace {

/// Whether all threads that are outside a region get one answer.
bool asksAboutTeam(const CallBase &Call) {
  const StringRef Name = calleeName(Call);
  return (Name.starts_with("omp_get_") && Name != "omp_get_wtime") ||
         is_contained({"omp_is_initial_device", "omp_in_parallel"}, Name) ||
         hasRole(Call,
                 {Role::BlockSize, Role::Plumbing, Role::DistributeLoop, Role::EndStaticLoop});
}

bool isArithmetic(const CallBase &Call) {
  const StringRef Name = calleeName(Call);
  return Name.starts_with("__nv") ||
         (Call.getCalledFunction()->isDeclaration() && Call.doesNotAccessMemory() &&
          !Name.contains(".read.") && !Name.contains("BuiltIn") && !Name.contains(".elect."));
}

} // namespace

SmallVector<const Value *, 2> objectsAt(const Value *Address) {
  SmallVector<const Value *, 2> Objects;
  getUnderlyingObjects(Address, Objects, nullptr, /*MaxLookup=*/0);
  return Objects;
}

bool isConstantObject(const Value *Object) {
  const auto *Global = dyn_cast<GlobalVariable>(Object);
  return Global ? Global->isConstant() : isa<ConstantPointerNull, UndefValue>(Object);
}

std::optional<Touches> Effects::of(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Touches{{Load->getPointerOperand(), !Load->isSimple()}};
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Touches{{Store->getPointerOperand(), true}};
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return ofCall(*Call);
  return I.mayReadOrWriteMemory() ? std::nullopt : std::optional(Touches());
}

std::optional<Touches> Effects::ofCall(const CallBase &Call) {
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
    return Touches{{Copy->getRawDest(), true}, {Copy->getRawSource(), Copy->isVolatile()}};
  if (const auto *Fill = dyn_cast<MemSetInst>(&Call))
    return Touches{{Fill->getRawDest(), true}};
  if (isAssumeLikeIntrinsic(&Call) || Call.getIntrinsicID() == Intrinsic::ubsantrap)
    return Touches();
  if (!Call.getCalledFunction())
    return std::nullopt;
  const Summary Does = asksAboutTeam(Call) || isArithmetic(Call)
                           ? Summary::WritesArguments
                           : summarise(*Call.getCalledFunction());
  if (Does == Summary::Other)
    return std::nullopt;
  Touches All;
  for (const Use &Argument : Call.args())
    if (Argument->getType()->isPointerTy() && !isConstantObject(getUnderlyingObject(Argument)))
      All.push_back({Argument, Does == Summary::WritesArguments &&
                                   !Call.isByValArgument(Argument.getOperandNo())});
  return All;
}

Effects::Summary Effects::summarise(const Function &F) {
  // Recursion finds this first answer.
  if (const auto [Place, IsNew] = Known.try_emplace(&F, Summary::Other);
      !IsNew || F.isDeclaration() || F.isInterposable())
    return Place->second;
  Summary Does = Summary::ReadsArguments;
  for (const Instruction &I : instructions(F)) {
    const std::optional<Touches> All = of(I);
    if (!All)
      return Summary::Other;
    for (const Touch &Each : *All)
      for (const Value *Object : objectsAt(Each.Address))
        if (!isa<AllocaInst, Argument>(Object) && !isConstantObject(Object))
          return Summary::Other;
        else if (const auto *Parameter = dyn_cast<Argument>(Object);
                 Parameter && Each.Writes && !Parameter->hasByValAttr())
          Does = Summary::WritesArguments;
  }
  return Known[&F] = Does;
}

} // namespace ferry
