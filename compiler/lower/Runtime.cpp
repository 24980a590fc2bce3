#include "compiler/lower/Runtime.h"

#include "abi/ErrorLog.h"
#include "abi/KernelAbi.h"
#include "compiler/ir/Bitcode.h"
#include "compiler/ir/Calls.h"

#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {
namespace {

/// The runtime is built for the oldest GPU, and takes on the program's target and options.
void adopt(Module &Library, const Module &Program) {
  Library.setTargetTriple(Program.getTargetTriple());
  Library.setDataLayout(Program.getDataLayout());
  cantFail(Library.materializeMetadata());
  for (NamedMDNode &Node : make_early_inc_range(Library.named_metadata()))
    Node.eraseFromParent();
  for (Function &F : Library) {
    if (F.isDeclaration())
      continue;
    F.removeFnAttr("target-cpu");
    F.removeFnAttr("target-features");
    F.addFnAttr(RuntimeAttribute);
    if (!F.hasFnAttribute(Attribute::NoInline))
      markAsHelper(F);
  }
}

void exposeToHost(Module &Program, StringRef Name) {
  if (GlobalVariable *Variable = Program.getNamedGlobal(Name)) {
    Variable->setVisibility(GlobalValue::ProtectedVisibility);
    Variable->setExternallyInitialized(true);
    appendToUsed(Program, {Variable});
  }
}

} // namespace

Expected<Runtime> Runtime::load(Module &Program, StringRef Name) {
  Expected<std::unique_ptr<Module>> Library = loadOwnBitcode(Name, Program.getContext());
  if (!Library)
    return Library.takeError();
  return Runtime(Program, std::move(*Library));
}

CallInst *Runtime::call(IRBuilderBase &Builder, StringRef Name, ArrayRef<Value *> Arguments) const {
  assert(Library && Library->getFunction(Name) && "the runtime has no such function");
  FunctionCallee Callee =
      Program->getOrInsertFunction(Name, Library->getFunction(Name)->getFunctionType());
  markAsProvided(*cast<Function>(Callee.getCallee()));
  return Builder.CreateCall(Callee, Arguments);
}

void Runtime::callOnReturn(Function &F, StringRef Name, ArrayRef<Value *> Arguments) const {
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> Builder(Block.getTerminator());
      call(Builder, Name, Arguments);
    }
}

void Runtime::claimFunctions() const {
  for (StringRef Name : {"malloc", "calloc", "realloc", "aligned_alloc", "free"})
    if (Function *F = Program->getFunction(Name); F && F->isDeclaration())
      F->setName("__ferry_" + Name);
  for (Function &F : *Program) {
    const Function *Own = Library->getFunction(F.getName());
    // When optimising, the host's headers define some inline, in terms that a GPU lacks: putchar
    // uses stdout. Clang's have a `new` that returns null.
    if (Own && !Own->isDeclaration() &&
        (F.hasAvailableExternallyLinkage() ||
         (F.hasLinkOnceLinkage() && F.getName().starts_with("_Zn")))) {
      F.deleteBody();
      F.setComdat(nullptr);
    }
    if (Own && F.isDeclaration())
      markAsProvided(F);
  }
}

Error Runtime::link() {
  adopt(*Library, *Program);
  if (Linker::linkModules(*Program, std::move(Library), Linker::LinkOnlyNeeded))
    return createStringError("cannot link the device runtime into this file");
  for (Function &F : *Program) {
    if (F.isDeclaration() || !F.hasFnAttribute(RuntimeAttribute))
      continue;
    F.setLinkage(GlobalValue::InternalLinkage);
    F.setComdat(nullptr);
  }
  exposeToHost(*Program, abi::DeviceEnvironmentName);
  exposeToHost(*Program, abi::HeapName);
  exposeToHost(*Program, abi::ErrorLogName);
  exposeToHost(*Program, abi::FunctionTableName);
  return Error::success();
}

} // namespace ferry
