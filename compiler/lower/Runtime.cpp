#include "compiler/lower/Runtime.h"

#include "abi/KernelAbi.h"
#include "compiler/ir/Calls.h"
#include "compiler/spirv/AddressSpaces.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <dlfcn.h>

using namespace llvm;

namespace ferry {
namespace {

constexpr char RuntimeAttribute[] = "ferry-runtime";

SmallString<256> bitcodePath(StringRef Name) {
  Dl_info Plugin{};
  dladdr(reinterpret_cast<void *>(&bitcodePath), &Plugin);
  SmallString<256> Path = sys::path::parent_path(Plugin.dli_fname);
  sys::path::append(Path, Name);
  return Path;
}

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

Expected<Runtime> Runtime::load(Module &Program) {
  SMDiagnostic Problem;
  bool ForSpirv = Triple(Program.getTargetTriple()).isSPIRV();
  SmallString<256> Path = bitcodePath(ForSpirv ? "ferry-spirv.bc" : "ferry-nvptx.bc");
  std::unique_ptr<Module> Library = getLazyIRFileModule(Path, Problem, Program.getContext());
  if (!Library)
    return createStringError("cannot read the device runtime '" + Path +
                             "': " + Problem.getMessage() + "; install Ferry again");
#if LLVM_VERSION_MAJOR >= 22
  if (ForSpirv) {
    if (Error Failure = Library->materializeAll())
      return Failure;
    flattenAddressSpaces(*Library);
  }
#endif
  return Runtime(Program, std::move(Library));
}

CallInst *Runtime::call(IRBuilderBase &Builder, StringRef Name, ArrayRef<Value *> Arguments) const {
  FunctionType *Type = Library->getFunction(Name)->getFunctionType();
  return Builder.CreateCall(Program->getOrInsertFunction(Name, Type), Arguments);
}

void Runtime::callOnReturn(Function &F, StringRef Name, ArrayRef<Value *> Arguments) const {
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator())) {
      IRBuilder<> Builder(Block.getTerminator());
      call(Builder, Name, Arguments);
    }
}

bool Runtime::isOpaque(const CallBase &Call) const {
  if (Call.isInlineAsm())
    return false;
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return true;
  if (!Callee->isDeclaration() || Callee->isIntrinsic())
    return false;
  StringRef Name = Callee->getName();
  return !Name.starts_with("__kmpc_") && !Name.starts_with("__nv") && !Name.contains("__spirv_") &&
         !Name.starts_with("ferry.lacks.") &&
         !is_contained({"printf", "vprintf", "__assertfail", "malloc", "free"}, Name) &&
         !(Library && Library->getFunction(Name));
}

void Runtime::redirectAllocation() const {
  for (StringRef Name : {"malloc", "calloc", "realloc", "aligned_alloc", "free"})
    if (Function *F = Program->getFunction(Name); F && F->isDeclaration())
      F->setName("__ferry_" + Name);
}

void Runtime::dropHostInlines() const {
  for (Function &F : *Program)
    if (F.hasAvailableExternallyLinkage())
      if (const Function *Own = Library->getFunction(F.getName()); Own && !Own->isDeclaration())
        F.deleteBody();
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
  exposeToHost(*Program, abi::FunctionTableName);
  return Error::success();
}

} // namespace ferry
