#include "compiler/lower/ThreadContext.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char RootAttribute[] = "ferry-context-root";
constexpr char RequestName[] = "__ferry_get_context";

Constant *sharedPointer(Module &M) {
  if (GlobalVariable *Existing = M.getNamedGlobal(ContextPointerName))
    return Existing;
  auto *Variable = cast<GlobalVariable>(
      createShared(M, PointerType::getUnqual(M.getContext()), Align(8), ContextPointerName)
          ->stripPointerCasts());
  Variable->setLinkage(GlobalValue::WeakAnyLinkage);
  Variable->setVisibility(GlobalValue::HiddenVisibility);
  return Variable;
}

void replaceRequests(const CallList &Requests, Value *Context) {
  for (CallInst *Request : Requests) {
    Request->replaceAllUsesWith(Context);
    Request->eraseFromParent();
  }
}

bool asksForContext(const CallBase &Call) { return calleeName(Call) == RequestName; }

/// A context that only the root uses dissolves into constants, and with it the tests in each
/// barrier.
void inlineUsersOfContext(Function &Root) {
  int64_t Budget = 20000; // Instructions. This also ends recursion.
  inlineCalls(Root, [&](const CallBase &Call) {
    const Function *Callee = Call.getCalledFunction();
    return Callee && !Callee->isInterposable() && !Call.isNoInline() &&
           reaches(*Callee, asksForContext) && (Budget -= Callee->getInstructionCount()) > 0;
  });
}

void resolveInRoot(Function &Root) {
  if (!Root.hasOptNone())
    inlineUsersOfContext(Root);
  AllocaInst *Context = createLocalBytes(Root, abi::ContextBytes);
  replaceRequests(callsIn(Root, RequestName), Context);
  if (reaches(Root, [&](const CallBase &Call) { return asksForContext(Call) || isOpaque(Call); }))
    IRBuilder<>(startOfCode(Root)).CreateStore(Context, sharedPointer(*Root.getParent()));
}

} // namespace

void beginContext(Function &Root, abi::Execution Mode, const Runtime &Library) {
  Root.addFnAttr(RootAttribute);
  IRBuilder<> Builder(startOfCode(Root));
  Library.call(Builder, "__ferry_init_context", Builder.getInt32(static_cast<uint32_t>(Mode)));
}

void beginContextsOfStructors(Module &M, const Runtime &Library) {
  for (StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"}) {
    GlobalVariable *List = M.getNamedGlobal(Name);
    if (!List)
      continue;
    for (Value *Entry : List->getInitializer()->operands()) {
      // A function of the program's may have other callers, whose context must stay theirs.
      auto *Structor = cast<Function>(cast<Constant>(Entry)->getOperand(1)->stripPointerCasts());
      if (Structor->hasLocalLinkage() && Structor->hasOneUse())
        beginContext(*Structor, abi::Execution::SoloTeams, Library);
    }
  }
}

void resolveContexts(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(RootAttribute))
      resolveInRoot(F);
  for (Function &F : M)
    if (CallList Requests = callsIn(F, RequestName); !Requests.empty()) {
      IRBuilder<> Builder(startOfCode(F));
      replaceRequests(Requests, Builder.CreateLoad(Builder.getPtrTy(), sharedPointer(M)));
    }
}

} // namespace ferry
