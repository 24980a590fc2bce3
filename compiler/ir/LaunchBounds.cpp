#include "compiler/ir/LaunchBounds.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

#include <array>

using namespace llvm;

namespace ferry {
namespace {

/// The last two would starve the kernel of registers or ask for clusters, when a clause only gave a
/// number of teams.
constexpr std::array LaunchBounds{"maxntid", "minctasm", "maxclusterrank"};

#if LLVM_VERSION_MAJOR < 22
NamedMDNode &annotationsOf(Function &Kernel) {
  return *Kernel.getParent()->getOrInsertNamedMetadata("nvvm.annotations");
}

void annotate(Function &Kernel, StringRef Key, Metadata *Value) {
  LLVMContext &Context = Kernel.getContext();
  annotationsOf(Kernel).addOperand(
      MDNode::get(Context, {ValueAsMetadata::get(&Kernel), MDString::get(Context, Key), Value}));
}

/// Removes those of Kernel whose keys start with Prefix, and returns the value of the last.
[[maybe_unused]] Metadata *takeAnnotations(Function &Kernel, StringRef Prefix) {
  NamedMDNode &Annotations = annotationsOf(Kernel);
  const SmallVector<MDNode *> All(Annotations.operands());
  Annotations.clearOperands();
  Metadata *Taken = nullptr;
  for (MDNode *Node : All) {
    auto *Subject = mdconst::dyn_extract_or_null<GlobalValue>(Node->getOperand(0));
    if (Subject == &Kernel && cast<MDString>(Node->getOperand(1))->getString().starts_with(Prefix))
      Taken = Node->getOperand(2);
    else if (Subject)
      Annotations.addOperand(Node);
  }
  return Taken;
}

Metadata *number(Function &Kernel, uint32_t Value) {
  return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Kernel.getContext()), Value));
}
#endif

} // namespace

#if LLVM_VERSION_MAJOR < 21
void clearLaunchBounds(Function &Kernel) {
  for (StringRef Bound : LaunchBounds)
    takeAnnotations(Kernel, Bound);
}

void limitThreads(Function &Kernel, uint32_t Most) {
  annotate(Kernel, "maxntidx", number(Kernel, Most));
}

void limitRegisters(Function &Kernel, uint32_t Most) {
  if (Metadata *Old = takeAnnotations(Kernel, "maxnreg"))
    Most = mdconst::extract<ConstantInt>(Old)->getLimitedValue(Most);
  annotate(Kernel, "maxnreg", number(Kernel, Most));
}
#else
void clearLaunchBounds(Function &Kernel) {
  for (StringRef Bound : LaunchBounds)
    Kernel.removeFnAttr(("nvvm." + Bound).str());
}

void limitThreads(Function &Kernel, uint32_t Most) {
  Kernel.addFnAttr("nvvm.maxntid", std::to_string(Most));
}

void limitRegisters(Function &Kernel, uint32_t Most) {
  Most = std::min<uint64_t>(Most, Kernel.getFnAttributeAsParsedInteger("nvvm.maxnreg", Most));
  Kernel.addFnAttr("nvvm.maxnreg", std::to_string(Most));
}
#endif

void copyKernelProperties([[maybe_unused]] Function &From, [[maybe_unused]] Function &To) {
#if LLVM_VERSION_MAJOR < 22
  for (MDNode *Node : to_vector(annotationsOf(From).operands()))
    if (mdconst::dyn_extract_or_null<GlobalValue>(Node->getOperand(0)) == &From)
      annotate(To, cast<MDString>(Node->getOperand(1))->getString(), Node->getOperand(2));
#endif
}

void readFirstParameterInPlace(Function &Kernel) {
#if LLVM_VERSION_MAJOR < 22
  annotate(Kernel, "grid_constant", MDNode::get(Kernel.getContext(), number(Kernel, 1)));
#else
  Kernel.addParamAttr(0, Attribute::get(Kernel.getContext(), "nvvm.grid_constant"));
#endif
}

} // namespace ferry
