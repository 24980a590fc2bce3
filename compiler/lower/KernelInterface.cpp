#include "compiler/lower/KernelInterface.h"

#include "compiler/ir/Calls.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <array>
#include <bit>

using namespace llvm;

namespace ferry {
namespace {

enum ConfigurationField { ExecutionMode = 2, MaxThreads = 4, ReductionDataSize = 7 };
constexpr int64_t SpmdMode = 2;

/// Clang derives all of these from clauses. The last two would starve the kernel of registers or
/// ask for clusters, when the clause only gave a number of teams.
constexpr std::array LaunchBounds{"maxntid", "minctasm", "maxclusterrank"};

#if LLVM_VERSION_MAJOR < 21
void annotate(Function &Kernel, StringRef Key, Metadata *Value) {
  LLVMContext &Context = Kernel.getContext();
  Kernel.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(MDNode::get(
          Context, {ValueAsMetadata::get(&Kernel), MDString::get(Context, Key), Value}));
}

Metadata *number(Function &Kernel, uint32_t Value) {
  return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Kernel.getContext()), Value));
}

void clearLaunchBounds(Function &Kernel) {
  NamedMDNode *Annotations = Kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations");
  SmallVector<MDNode *> All(Annotations->operands());
  Annotations->clearOperands();
  for (MDNode *Node : All) {
    auto *Subject = mdconst::dyn_extract_or_null<GlobalValue>(Node->getOperand(0));
    auto IsKey = [&](StringRef Bound) {
      return cast<MDString>(Node->getOperand(1))->getString().starts_with(Bound);
    };
    if (Subject && (Subject != &Kernel || none_of(LaunchBounds, IsKey)))
      Annotations->addOperand(Node);
  }
}

void setMaxThreads(Function &Kernel, uint32_t Threads) {
  annotate(Kernel, "maxntidx", number(Kernel, Threads));
}

void setMaxRegisters(Function &Kernel, uint32_t Registers) {
  annotate(Kernel, "maxnreg", number(Kernel, Registers));
}

void readFirstParameterInPlace(Function &Kernel) {
  annotate(Kernel, "grid_constant", MDNode::get(Kernel.getContext(), number(Kernel, 1)));
}
#else
void clearLaunchBounds(Function &Kernel) {
  for (StringRef Bound : LaunchBounds)
    Kernel.removeFnAttr(("nvvm." + Bound).str());
}

void setMaxThreads(Function &Kernel, uint32_t Threads) {
  Kernel.addFnAttr("nvvm.maxntid", std::to_string(Threads));
}

void setMaxRegisters(Function &Kernel, uint32_t Registers) {
  Kernel.addFnAttr("nvvm.maxnreg", std::to_string(Registers));
}

void readFirstParameterInPlace(Function &Kernel) {
  Kernel.addParamAttr(0, Attribute::get(Kernel.getContext(), "nvvm.grid_constant"));
}
#endif

void takeLaunchBlock(Function &Kernel) {
  LLVMContext &Context = Kernel.getContext();
  Type *Block = ArrayType::get(Type::getInt8Ty(Context), sizeof(abi::LaunchBlock));
  Kernel.addParamAttrs(
      0, AttrBuilder(Context).addByValAttr(Block).addAlignmentAttr(alignof(abi::LaunchBlock)));
  readFirstParameterInPlace(Kernel);
  // The kernel itself may fill what a parameter points to, from the parcel.
  for (Argument &Parameter : Kernel.args())
    Parameter.removeAttr(Attribute::NoAlias);
}

void emitTraits(Function &Kernel, const abi::KernelTraits &Traits) {
  auto Words = std::bit_cast<std::array<uint32_t, sizeof Traits / sizeof(uint32_t)>>(Traits);
  Constant *Value = ConstantDataArray::get(Kernel.getContext(), ArrayRef<uint32_t>(Words));
  auto *Variable =
      new GlobalVariable(*Kernel.getParent(), Value->getType(), true, GlobalValue::WeakODRLinkage,
                         Value, Kernel.getName() + abi::TraitsSuffix);
  Variable->setVisibility(GlobalValue::ProtectedVisibility);
  appendToUsed(*Kernel.getParent(), {Variable});
}

void eraseIfUnused(GlobalVariable *Variable) {
  if (!Variable)
    return;
  Variable->removeDeadConstantUsers();
  if (Variable->use_empty())
    Variable->eraseFromParent();
}

} // namespace

bool isKernel(const Function &F) {
  return !F.isDeclaration() && !F.hasLocalLinkage() && !F.arg_empty() &&
         F.getName().starts_with("__omp_offloading_") &&
         (F.hasFnAttribute("kernel") || F.getCallingConv() == CallingConv::PTX_Kernel);
}

std::optional<KernelEnvironment> takeEnvironment(Function &Kernel) {
  Kernel.getArg(0)->replaceAllUsesWith(Constant::getNullValue(Kernel.getArg(0)->getType()));
  for (CallInst *Exit : callsIn(Kernel, "__kmpc_target_deinit"))
    Exit->eraseFromParent();
  CallList Entries = callsIn(Kernel, "__kmpc_target_init");
  if (Entries.empty())
    return std::nullopt;

  CallInst *Entry = Entries.front();
  auto *Variable = cast<GlobalVariable>(Entry->getArgOperand(0)->stripPointerCasts());
  auto Field = [Configuration = Variable->getInitializer()->getAggregateElement(0U)](unsigned I) {
    return std::max<int64_t>(
        cast<ConstantInt>(Configuration->getAggregateElement(I))->getSExtValue(), 0);
  };
  KernelEnvironment Environment{Field(ExecutionMode) == SpmdMode,
                                static_cast<uint32_t>(Field(MaxThreads)),
                                static_cast<uint32_t>(Field(ReductionDataSize))};
  Entry->replaceAllUsesWith(ConstantInt::getAllOnesValue(Entry->getType()));
  Entry->eraseFromParent();
  eraseIfUnused(Variable);
  eraseIfUnused(
      Kernel.getParent()->getNamedGlobal((Kernel.getName() + "_dynamic_environment").str()));
  return Environment;
}

void demandFullOccupancy(Function &Kernel) {
  constexpr uint32_t RegistersPerMultiprocessor = 65536, ThreadsPerMultiprocessor = 2048;
  setMaxRegisters(Kernel, RegistersPerMultiprocessor / ThreadsPerMultiprocessor);
}

void publishKernel(Function &Kernel, abi::KernelTraits Traits) {
  Traits.Parameters = Kernel.arg_size();
  takeLaunchBlock(Kernel);
  clearLaunchBounds(Kernel);
  if (Traits.MaxThreads != UnboundedThreads)
    setMaxThreads(Kernel, Traits.MaxThreads);
  emitTraits(Kernel, Traits);
}

} // namespace ferry
