#include "compiler/reader/Kernels.h"

#include "abi/KernelName.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr char StyleAttribute[] = "ferry-style";
constexpr char LimitAttribute[] = "ferry-thread-limit";
constexpr char VariableLimitAttribute[] = "ferry-variable-limit";
constexpr char NumTeamsAttribute[] = "ferry-num-teams";

} // namespace

bool isKernel(const Function &F) {
  return !F.isDeclaration() && !F.hasLocalLinkage() && !F.arg_empty() &&
         F.getName().starts_with(abi::KernelPrefix) &&
         (F.hasFnAttribute("kernel") || F.getCallingConv() == CallingConv::PTX_Kernel);
}

bool KernelFacts::areKnown(const Function &Kernel) { return Kernel.hasFnAttribute(StyleAttribute); }

KernelFacts KernelFacts::of(const Function &Kernel) {
  assert(areKnown(Kernel) && "the module has not been read");
  auto Number = [&](StringRef Name) -> uint32_t {
    return Kernel.getFnAttributeAsParsedInteger(Name);
  };
  return {static_cast<Style>(Number(StyleAttribute)), Number(LimitAttribute),
          Kernel.hasFnAttribute(VariableLimitAttribute), Kernel.hasFnAttribute(NumTeamsAttribute)};
}

void KernelFacts::attachTo(Function &Kernel) const {
  Kernel.addFnAttr(StyleAttribute, std::to_string(static_cast<unsigned>(Written)));
  Kernel.addFnAttr(LimitAttribute, std::to_string(ThreadLimit));
  if (HasVariableLimit)
    Kernel.addFnAttr(VariableLimitAttribute);
  if (HasNumTeams)
    Kernel.addFnAttr(NumTeamsAttribute);
}

} // namespace ferry
