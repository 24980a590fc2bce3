#include "compiler/spirv/link/Interface.h"

#include "abi/KernelAbi.h"
#include "abi/SpirvImage.h"
#include "abi/VirtualFunctions.h"
#include "compiler/spirv/link/Support.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr StringLiteral VariablesThatTheHostSets[] = {
    abi::DeviceEnvironmentName, abi::HeapName, abi::FunctionTableName, abi::FaultAddressName};

/// Returns with its one instruction, a return.
Function &createKernel(Module &M, ArrayRef<Type *> Parameters, const Twine &Name) {
  LLVMContext &Context = M.getContext();
  Function *Kernel =
      Function::Create(FunctionType::get(Type::getVoidTy(Context), Parameters, false),
                       GlobalValue::ExternalLinkage, Name, M);
  Kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  Kernel->setConvergent();
  ReturnInst::Create(Context, BasicBlock::Create(Context, "", Kernel));
  return *Kernel;
}

void wrapKernel(Function &Body) {
  IRBuilder<> Builder(Body.getContext());
  SmallVector<Type *> Parameters(Body.arg_size(), Builder.getInt64Ty());
  Parameters.front() = Builder.getPtrTy();
  Function &Kernel = createKernel(*Body.getParent(), Parameters, "");
  Kernel.takeName(&Body);
  // A parameter may be a structure, but not an array.
  Type *Block = StructType::get(ArrayType::get(Builder.getInt64Ty(), sizeof(abi::LaunchBlock) / 8));
  Kernel.addParamAttrs(0, AttrBuilder(Body.getContext()).addByValAttr(Block).addAlignmentAttr(8));
  Body.setCallingConv(CallingConv::C);
  Body.removeParamAttr(0, Attribute::ByVal);

  Builder.SetInsertPoint(startOfCode(Kernel));
  SmallVector<Value *> Arguments{Kernel.getArg(0)};
  for (Argument &Parameter : drop_begin(Body.args()))
    Arguments.push_back(
        Builder.CreateBitOrPointerCast(Kernel.getArg(Parameter.getArgNo()), Parameter.getType()));
  Builder.CreateCall(&Body, Arguments);
  inlineCalls(Kernel, [&](const CallBase &Call) { return Call.getCalledFunction() == &Body; });
  Body.eraseFromParent();
}

/// The functions of one of LLVM's two lists, lowest priority first.
SmallVector<Function *> takeStructors(Module &M, StringRef ListName) {
  GlobalVariable *List = M.getNamedGlobal(ListName);
  if (!List)
    return {};
  std::multimap<uint64_t, Function *> Ordered;
  for (Value *Operand : List->getInitializer()->operands()) {
    auto &Entry = *cast<Constant>(Operand);
    Ordered.emplace(cast<ConstantInt>(Entry.getOperand(0))->getZExtValue(),
                    cast<Function>(Entry.getOperand(1)));
  }
  List->eraseFromParent();
  return to_vector(make_second_range(Ordered));
}

void addStructorKernels(Module &M) {
  for (Function *Constructor : takeStructors(M, "llvm.global_ctors"))
    IRBuilder<>(&constructorKernel(M).back().back()).CreateCall(Constructor);
  SmallVector<Function *> Destructors = takeStructors(M, "llvm.global_dtors");
  if (Destructors.empty())
    return;
  IRBuilder<> Builder(startOfCode(createKernel(M, {}, abi::DestructorKernelName)));
  for (Function *Destructor : reverse(Destructors))
    Builder.CreateCall(Destructor);
}

Symbols takeTraits(Module &M) {
  Symbols Found;
  for (GlobalVariable &Variable : make_early_inc_range(M.globals()))
    if (Variable.getName().ends_with(abi::TraitsSuffix)) {
      Found[Variable.getName().str()] =
          cast<ConstantDataArray>(Variable.getInitializer())->getRawDataValues();
      Variable.removeDeadConstantUsers();
      Variable.eraseFromParent();
    }
  return Found;
}

bool isExported(const GlobalObject &Object) {
  if (const auto *F = dyn_cast<Function>(&Object))
    return isSpirvKernel(*F);
  StringRef Name = Object.getName();
  if (Name.starts_with("__ferry_"))
    return Name.starts_with(abi::VirtualHolderPrefix) ||
           is_contained(VariablesThatTheHostSets, Name);
  if (Name.starts_with("_ZT")) // Virtual tables and type information.
    return false;
  return !Object.hasLocalLinkage() && Object.getAddressSpace() != SharedAddressSpace;
}

void setLinkages(Module &M) {
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  for (GlobalObject &Object : M.global_objects()) {
    if (Object.isDeclaration())
      continue;
    Object.setComdat(nullptr);
    Object.setVisibility(GlobalValue::DefaultVisibility);
    Object.setLinkage(isExported(Object) ? GlobalValue::ExternalLinkage
                                         : GlobalValue::InternalLinkage);
  }
}

} // namespace

Function &constructorKernel(Module &M) {
  Function *Existing = M.getFunction(abi::ConstructorKernelName);
  return Existing ? *Existing : createKernel(M, {}, abi::ConstructorKernelName);
}

Symbols defineInterface(Module &M) {
  for (StringRef Name : {"llvm.used", "llvm.compiler.used", "llvm.global.annotations"})
    if (GlobalVariable *List = M.getNamedGlobal(Name))
      List->eraseFromParent();
  for (Function *F : to_vector(make_pointer_range(M))) {
    F->removeDeadConstantUsers();
    F->removeFnAttr(Attribute::OptimizeNone);
    F->removeFnAttr(Attribute::NoInline);
    if (isSpirvKernel(*F))
      wrapKernel(*F);
  }
  addStructorKernels(M);
  setLinkages(M);
  return takeTraits(M);
}

void listSymbols(Module &M, Symbols &Into) {
  for (StringRef Name : VariablesThatTheHostSets) {
    GlobalVariable *Variable = M.getNamedGlobal(Name);
    if (!Variable)
      continue;
    Variable->removeDeadConstantUsers();
    Variable->setLinkage(GlobalValue::ExternalLinkage);
    if (Variable->use_empty()) // A heap, for one, is costly to have.
      Variable->eraseFromParent();
  }
  for (const GlobalVariable &Variable : M.globals())
    if (!Variable.hasLocalLinkage())
      Into.try_emplace(Variable.getName().str());
  for (const char *Name : {abi::ConstructorKernelName, abi::DestructorKernelName})
    if (M.getFunction(Name))
      Into.try_emplace(Name);
}

} // namespace ferry
