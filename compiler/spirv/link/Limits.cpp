#include "compiler/spirv/link/Limits.h"

#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Integers.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

/// The program's word for T if SPIR-V lacks it, else nothing.
StringRef lackedType(const Type *T) {
  T = T->getScalarType();
  if (T->isIntegerTy() && T->getIntegerBitWidth() > 64)
    return "an integer of more than 64 bits";
  if (hasOddWidth(T))
    return "a _BitInt in a call";
  if (T->isX86_FP80Ty() || T->isFP128Ty())
    return "long double or __float128";
  return T->isBFloatTy() ? "__bf16" : "";
}

StringRef lackedConstruct(const Instruction &I) {
  if (const auto *Local = dyn_cast<AllocaInst>(&I); Local && !isa<Constant>(Local->getArraySize()))
    return "alloca or an array of variable length";
  if (isa<IndirectBrInst>(I))
    return "a computed goto";
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    if (Call->isInlineAsm())
      return "inline assembly";
    if (Call->getIntrinsicID() == Intrinsic::vastart)
      return "a variable list of arguments";
    if (!Call->getCalledFunction())
      return "a call that does not match its function's type";
  }
  for (const Value *Operand : I.operands())
    if (StringRef Lacked = lackedType(Operand->getType()); !Lacked.empty())
      return Lacked;
  return "";
}

bool isSuppliedByDriver(const GlobalValue &Symbol) {
  return Symbol.getName().starts_with("llvm.") || Symbol.getName().contains("__spirv_") ||
         Symbol.getName() == "printf";
}

Error refuseUndefined(GlobalValue &Symbol) {
  FunctionSet Needing = functionsThatNeed(*Symbol.getParent(), Symbol.getName());
  auto Kernel = find_if(*Symbol.getParent(),
                        [&](Function &F) { return isSpirvKernel(F) && Needing.contains(&F); });
  if (Kernel == Symbol.getParent()->end())
    return Error::success();
  StringRef Name = Symbol.getName();
  if (Name.consume_front("ferry.lacks."))
    return refuse(*Kernel, "uses " + Name + ", which they lack");
  return refuse(*Kernel, "uses '" + demangle(Name) +
                             "', which has no definition for the device; define it under 'declare "
                             "target', and link the file that holds it");
}

} // namespace

Error checkInstructions(Module &M) {
  for (Function &F : M)
    for (Instruction *I : instructionsOf<Instruction>(F))
      if (StringRef Lacked = lackedConstruct(*I); !Lacked.empty())
        return refuse(F, "uses " + Lacked + ", which they lack");
  return Error::success();
}

Error checkDefinitions(Module &M) {
  for (GlobalValue &Symbol : M.global_values())
    if (Symbol.isDeclaration() && !isSuppliedByDriver(Symbol))
      if (Error Failure = refuseUndefined(Symbol))
        return Failure;
  return Error::success();
}

} // namespace ferry
