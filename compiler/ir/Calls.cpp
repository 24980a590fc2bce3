#include "compiler/ir/Calls.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char HelperAttribute[] = "ferry-helper";
constexpr char ProvidedAttribute[] = "ferry-provided";

using FunctionSet = SmallPtrSet<const Function *, 16>;
bool reaches(const CallBase &Call, CallTest Test, FunctionSet &Seen);

bool reaches(const Function *F, CallTest Test, FunctionSet &Seen) {
  if (!F || !Seen.insert(F).second)
    return false;
  return any_of(instructions(F), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && reaches(*Call, Test, Seen);
  });
}

/// The operands include the callee, and the callbacks that the runtime is given.
bool reaches(const CallBase &Call, CallTest Test, FunctionSet &Seen) {
  return Test(Call) || any_of(Call.operands(), [&](const Value *Operand) {
           return reaches(dyn_cast<Function>(Operand), Test, Seen);
         });
}

void eraseUnusedHelpers(Module &M) {
  for (bool Erased = true; std::exchange(Erased, false);)
    for (Function &F : make_early_inc_range(M)) {
      F.removeDeadConstantUsers();
      if (isHelper(F) && F.hasLocalLinkage() && F.use_empty()) {
        F.eraseFromParent();
        Erased = true;
      }
    }
}

} // namespace

StringRef calleeName(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee ? Callee->getName() : "";
}

CallList callsIn(Function &F, CallTest Wanted) {
  CallList Found;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && Wanted(*Call))
      Found.push_back(Call);
  return Found;
}

CallList callsIn(Function &F, StringRef Prefix) {
  return callsIn(F, [&](const CallBase &Call) { return calleeName(Call).starts_with(Prefix); });
}

bool reaches(const CallBase &Call, CallTest Test) {
  FunctionSet Seen;
  return reaches(Call, Test, Seen);
}

bool reaches(const Function &F, CallTest Test) {
  FunctionSet Seen;
  return reaches(&F, Test, Seen);
}

void markAsProvided(Function &F) { F.addFnAttr(ProvidedAttribute); }

bool isOpaque(const CallBase &Call) {
  if (Call.isInlineAsm())
    return false;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return true;
  if (!Callee->isDeclaration() || Callee->isIntrinsic() ||
      Callee->hasFnAttribute(ProvidedAttribute))
    return false;
  StringRef Name = Callee->getName();
  return !Name.starts_with("__nv") && !Name.contains("__spirv_") &&
         !Name.starts_with("ferry.lacks.") &&
         !is_contained({"printf", "vprintf", "__assertfail", "malloc", "free"}, Name);
}

void inlineCalls(Function &F, CallTest Test) {
  for (bool Inlined = true; std::exchange(Inlined, false);)
    for (CallInst *Call : callsIn(F, Test)) {
      InlineFunctionInfo Info;
      Inlined |= InlineFunction(*Call, Info).isSuccess();
    }
}

void markAsHelper(Function &F) { F.addFnAttr(HelperAttribute); }

bool isHelper(const Function &F) { return F.hasFnAttribute(HelperAttribute); }

bool callsHelper(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && isHelper(*Callee);
}

void inlineHelpers(Module &M, CallTest Test) {
  auto Wanted = [&](const CallBase &Call) { return callsHelper(Call) && Test(Call); };
  // Most helpers vanish into their users, so only the survivors are worth working on.
  for (bool Helpers : {false, true}) {
    for (Function &F : M)
      if (isHelper(F) == Helpers)
        inlineCalls(F, Wanted);
    eraseUnusedHelpers(M);
  }
}

Function *createHelper(Function &Model, ArrayRef<Type *> Parameters, const Twine &Name) {
  LLVMContext &Context = Model.getContext();
  Function *F = Function::Create(FunctionType::get(Type::getVoidTy(Context), Parameters, false),
                                 GlobalValue::InternalLinkage, Name, Model.getParent());
  F->addFnAttrs(AttrBuilder(Context, Model.getAttributes().getFnAttrs()));
  F->setConvergent();
  markAsHelper(*F);
  BasicBlock::Create(Context, "entry", F);
  return F;
}

} // namespace ferry
