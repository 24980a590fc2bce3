#include "compiler/lower/LibraryCalls.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ferry {
namespace {

/// Null for any other call. The fortified variants have a flag before the format.
Value *print(CallInst &Call, IRBuilderBase &Builder, const Runtime &Library) {
  const StringRef Name = calleeName(Call);
  if (!is_contained({"printf", "fprintf", "__printf_chk", "__fprintf_chk"}, Name) ||
      !Call.getCalledFunction()->isDeclaration())
    return nullptr;
  const bool HasStream = Name.contains("fprintf");
  const unsigned Format = HasStream + Name.ends_with("_chk");
  const auto Values = drop_begin(Call.args(), Format + 1);
  auto *Record = StructType::get(
      Call.getContext(), map_to_vector(Values, [](Value *Each) { return Each->getType(); }));
  AllocaInst *Packed = createLocal(*Call.getFunction(), Record);
  for (auto [Index, Each] : enumerate(Values))
    Builder.CreateStore(Each, Builder.CreateStructGEP(Record, Packed, Index));
  if (HasStream)
    return Library.call(Builder, "__ferry_fprintf",
                        {Call.getArgOperand(0), Call.getArgOperand(Format), Packed});
  return Library.call(Builder, "vprintf", {Call.getArgOperand(Format), Packed});
}

/// Null for any other conversion.
Value *convert(CastInst &Cast, IRBuilderBase &Builder, const Runtime &Library) {
  Value *From = Cast.getOperand(0);
  Type *Word = Builder.getInt64Ty();
  Value *IsSigned = Builder.getInt1(isa<SIToFPInst, FPToSIInst>(Cast));
  if (isa<SIToFPInst, UIToFPInst>(Cast) && From->getType()->isIntegerTy(128)) {
    Value *Real = Library.call(
        Builder, Cast.getType()->isDoubleTy() ? "__ferry_wide_to_double" : "__ferry_wide_to_float",
        {Builder.CreateTrunc(From, Word), Builder.CreateTrunc(Builder.CreateLShr(From, 64), Word),
         IsSigned});
    return Builder.CreateFPCast(Real, Cast.getType());
  }
  if (!isa<FPToSIInst, FPToUIInst>(Cast) || !Cast.getType()->isIntegerTy(128))
    return nullptr;
  auto Half = [&](bool IsHigh) {
    return Builder.CreateZExt(
        Library.call(Builder, "__ferry_half_of_wide",
                     {Builder.CreateFPCast(From, Builder.getDoubleTy()), Builder.getInt1(IsHigh)}),
        Cast.getType());
  };
  return Builder.CreateOr(Half(false), Builder.CreateShl(Half(true), 64));
}

} // namespace

void callLibrary(Function &F, const Runtime &Library) {
  if (!Triple(F.getParent()->getTargetTriple()).isNVPTX())
    return;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    IRBuilder<> Builder(&I);
    Value *Result = isa<CallInst>(I)   ? print(cast<CallInst>(I), Builder, Library)
                    : isa<CastInst>(I) ? convert(cast<CastInst>(I), Builder, Library)
                                       : nullptr;
    if (Result) {
      I.replaceAllUsesWith(Result);
      I.eraseFromParent();
    }
  }
}

} // namespace ferry
