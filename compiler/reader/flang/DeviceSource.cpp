#include "compiler/reader/flang/DeviceSource.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Bitcode.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/flang/Kernels.h"
#include "compiler/reader/flang/Maths.h"
#include "compiler/reader/flang/Pieces.h"
#include "compiler/reader/flang/Places.h"
#include "compiler/reader/flang/Refusals.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ferry::flang {
namespace {

using Globals = SetVector<const GlobalValue *>;

constexpr char ModelName[] = "__ferry_fortran_model", PointerSuffix[] = "_decl_tgt_ref_ptr";

bool holdsAddress(const GlobalValue &Each) {
  return Each.getName().ends_with(PointerSuffix) && Each.getValueType()->isPointerTy();
}

/// Whether the device reaches it through a pointer that the host fills.
bool isLinked(const GlobalValue &Each, const Module &Host, const Notes &Known) {
  return Known.Linked.contains(Each.getName()) ||
         Host.getNamedGlobal((Each.getName() + PointerSuffix).str());
}

/// Kernels of other files may index a module's named constants.
bool isTableOfModule(const GlobalValue &Each) {
  const auto *Variable = dyn_cast<GlobalVariable>(&Each);
  return Variable && Variable->isConstant() && Variable->hasExternalLinkage() &&
         Variable->getValueType()->isAggregateType() && Each.getName().contains("EC");
}

void addReferences(const User &From, Globals &Into) {
  for (const Value *Each : From.operands())
    if (const auto *Global = dyn_cast<GlobalValue>(Each))
      Into.insert(Global);
    else if (const auto *Inner = dyn_cast<Constant>(Each))
      addReferences(*Inner, Into);
}

Globals findDeviceCode(const Module &Host, const Notes &Known) {
  Globals Found;
  for (const GlobalValue &Each : Host.global_values())
    if (!Each.isDeclaration() &&
        (Known.ForDevice.contains(Each.getName()) || isTableOfModule(Each) || holdsAddress(Each) ||
         (isa<Function>(Each) && isMadeKernel(cast<Function>(Each)))))
      Found.insert(&Each);
  for (size_t Index = 0; Index < Found.size(); ++Index)
    if (const auto *F = dyn_cast<Function>(Found[Index]))
      for (const Instruction &I : instructions(F))
        addReferences(I, Found);
    else if (!isTypeInformation(*Found[Index]) && !holdsAddress(*Found[Index]))
      addReferences(*Found[Index], Found);
  Found.remove_if([&](const GlobalValue *Each) {
    return isTypeInformation(*Each) || isLinked(*Each, Host, Known);
  });
  return Found;
}

/// The device's copy of such a variable would silently differ from the host's.
Error refuseUndeclared(const Globals &Found, const Notes &Known) {
  for (const GlobalValue *Each : Found) {
    const auto *Variable = dyn_cast<GlobalVariable>(Each);
    if (!Variable || Variable->isConstant() || Variable->isDeclaration() ||
        Variable->getName().starts_with(".") || Variable->hasWeakLinkage() ||
        Variable->hasLinkOnceLinkage() || Known.ForDevice.contains(Each->getName()))
      continue;
    const Instruction *OnDevice = nullptr;
    bool IsAlsoOnHost = !Variable->hasLocalLinkage();
    for (SmallVector<const User *> Users(Variable->users()); !Users.empty();)
      if (const User *Next = Users.pop_back_val(); !isa<Instruction>(Next))
        append_range(Users, Next->users());
      else if (Found.contains(cast<Instruction>(Next)->getFunction()))
        OnDevice = cast<Instruction>(Next);
      else
        IsAlsoOnHost = true;
    const StringRef Name = Each->getName();
    if (OnDevice && IsAlsoOnHost)
      return createStringError(prefixOf(*OnDevice) + "this runs on the device, which lacks " +
                               (Name.starts_with("_Q") ? "the variable '" + Name.rsplit('E').second
                                                       : "the common block '" + Name.rtrim('_')) +
                               "'; name it in 'declare target', or pass it as an argument");
  }
  return Error::success();
}

void reachThroughPointer(GlobalVariable &Variable) {
  PointerType *Pointer = Variable.getType();
  GlobalVariable *Holder =
      Variable.getParent()->getOrInsertGlobal((Variable.getName() + PointerSuffix).str(), Pointer);
  Holder->setLinkage(GlobalValue::WeakAnyLinkage);
  Holder->setInitializer(ConstantPointerNull::get(Pointer));
  convertUsersOfConstantsToInstructions({&Variable});
  SmallDenseMap<Function *, Value *> Loaded;
  for (Use &Each : make_early_inc_range(Variable.uses())) {
    Function *F = cast<Instruction>(Each.getUser())->getFunction();
    Value *&Address = Loaded[F];
    if (!Address)
      Address = IRBuilder<>(startOfCode(*F)).CreateLoad(Pointer, Holder);
    Each = Address;
  }
}

/// A GPU's own remainder is not exact.
void callForRemainders(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (I.getOpcode() == Instruction::FRem &&
        (I.getType()->isFloatTy() || I.getType()->isDoubleTy())) {
      IRBuilder<> Builder(&I);
      I.replaceAllUsesWith(callRuntime(Builder, I.getType()->isFloatTy() ? "fmodf" : "fmod",
                                       I.getType(), {I.getOperand(0), I.getOperand(1)}));
      I.eraseFromParent();
    }
}

/// In place of the source file's name, so that printing needs no heap.
void giveLinesToOutput(Function &F) {
  for (CallInst *Begin : callsIn(F, "_FortranAioBeginExternalListOutput"))
    Begin->setArgOperand(1, createLocalBytes(F, abi::FortranLineBytes));
}

void eraseUnusedDeclarations(Module &M) {
  for (GlobalValue *Each : to_vector(make_pointer_range(M.global_values()))) {
    Each->removeDeadConstantUsers();
    if (Each->isDeclaration() && Each->use_empty())
      Each->eraseFromParent();
  }
}

void eraseNamedMetadata(Module &M) {
  for (NamedMDNode &Node : make_early_inc_range(M.named_metadata()))
    Node.eraseFromParent();
}

Error linkRoutines(Module &Device) {
  Expected<std::unique_ptr<Module>> Library =
      loadOwnBitcode("ferry-fortran.bc", Device.getContext());
  if (!Library)
    return Library.takeError();
  (*Library)->setTargetTriple(Device.getTargetTriple());
  cantFail((*Library)->materializeMetadata());
  eraseNamedMetadata(**Library);
  const auto Hide = [](Module &M, const StringSet<> &Added) {
    for (const StringRef Name : Added.keys()) {
      auto *Each = cast<GlobalObject>(M.getNamedValue(Name));
      Each->setLinkage(GlobalValue::InternalLinkage);
      Each->setComdat(nullptr);
    }
  };
  return Linker::linkModules(Device, std::move(*Library), Linker::LinkOnlyNeeded, Hide)
             ? createStringError("cannot link Ferry's routines for Fortran into this file")
             : Error::success();
}

/// The host finds kernels and `declare target` variables by name.
void setVisibilities(Module &Device, const Notes &Known) {
  for (GlobalValue &Each : Device.global_values()) {
    const bool IsKernel = isa<Function>(Each) && isMadeKernel(cast<Function>(Each));
    const bool IsDeclared = isa<GlobalVariable>(Each) &&
                            (Known.ForDevice.contains(Each.getName()) || holdsAddress(Each));
    if (Each.isDeclaration())
      continue;
    if (IsKernel || (IsDeclared && (Each.hasLocalLinkage() || Each.hasCommonLinkage())))
      Each.setLinkage(IsKernel ? GlobalValue::WeakODRLinkage : GlobalValue::WeakAnyLinkage);
    if (!Each.hasLocalLinkage())
      Each.setVisibility(IsKernel || IsDeclared ? GlobalValue::ProtectedVisibility
                                                : GlobalValue::HiddenVisibility);
  }
}

} // namespace

Expected<std::unique_ptr<Module>> extractDeviceSource(Module &Host, const Notes &Known) {
  const Globals Found = findDeviceCode(Host, Known);
  // Only a program with an image for a device sees that device.
  if (Found.empty() && none_of(Host, [](const Function &F) {
        return F.getName().starts_with("__tgt_") || F.getName().starts_with("omp_target_") ||
               F.getName() == "main";
      }))
    return nullptr;
  if (Error Failure = refuseUndeclared(Found, Known))
    return Failure;
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Device =
      CloneModule(Host, Copies, [&](const GlobalValue *Each) { return Found.contains(Each); });
  for (GlobalVariable &Each : Device->globals())
    if (holdsAddress(Each))
      Each.setInitializer(ConstantPointerNull::get(Each.getType()));
  for (GlobalVariable &Each : Device->globals())
    if (isLinked(Each, Host, Known))
      reachThroughPointer(Each);
  for (Function &F : *Device) {
    giveLinesToOutput(F);
    // A constructor goes on to give every component its value.
    for (CallInst *Call : callsIn(F, "_FortranAInitialize"))
      if (Known.PlainConstructors.contains(Place::of(Call->getDebugLoc())))
        Call->eraseFromParent();
  }
  eraseUnusedDeclarations(*Device);
  if (Error Failure = linkRoutines(*Device))
    return Failure;
  if (Error Failure = refuseWhatDevicesLack(*Device))
    return Failure;
  for_each(*Device, callForRemainders);
  for (GlobalVariable &Each : Device->globals())
    if (isTypeInformation(Each))
      Each.replaceAllUsesWith(ConstantPointerNull::get(Each.getType()));
  StripDebugInfo(*Device);
  eraseNamedMetadata(*Device);
  eraseUnusedDeclarations(*Device);
  setVisibilities(*Device, Known);
  return Device;
}

std::string carrierOf(const Module &Source) {
  std::string Text = "#pragma omp begin declare target device_type(nohost)\nvoid " +
                     std::string(ModelName) + "(void *volatile *Need) {\n#ifdef __NVPTX__\n";
  for (const std::string &Name : nvidiasFunctionsFor(Source))
    Text.append("  *Need = ").append(Name).append(";\n");
  return Text + "#endif\n}\n#pragma omp end declare target\n";
}

Error adoptDeviceSource(Module &Carrier, std::unique_ptr<Module> Source) {
  Function *Model = Carrier.getFunction(ModelName);
  const bool IsGpu = Carrier.getTargetTriple().isNVPTX();
  Source->setTargetTriple(Carrier.getTargetTriple());
  Source->setDataLayout(Carrier.getDataLayout());
  for (Function &F : *Source) {
    if (IsGpu && !F.isIntrinsic())
      F.setConvergent();
    if (F.isDeclaration())
      continue;
    if (IsGpu && isMadeKernel(F))
      F.setCallingConv(CallingConv::PTX_Kernel);
    // On the CPU device the host's choice of processor holds.
    if (IsGpu)
      F.setAttributes(
          F.getAttributes()
              .removeFnAttributes(F.getContext())
              .addFnAttributes(F.getContext(),
                               AttrBuilder(F.getContext(), Model->getAttributes().getFnAttrs())));
    if (F.getCallingConv() == CallingConv::PTX_Kernel)
      F.addFnAttr("kernel");
  }
  Model->eraseFromParent();
  if (Linker::linkModules(Carrier, std::move(Source)))
    return createStringError("cannot bring this file's Fortran code to the device");
  if (IsGpu)
    callNvidiasFunctions(Carrier);
  return Error::success();
}

} // namespace ferry::flang
