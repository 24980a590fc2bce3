#include "compiler/nvptx/MathCalls.h"

#include "llvm/IR/InstrTypes.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace ferry {
namespace {

constexpr StringRef SealMark = "ferry-sealed";
/// Shorter ones only choose an instruction, by the compiler's flags.
constexpr unsigned LeastInstructions = 40;

/// libdevice has no state, and sets no errno.
bool isLongAndPure(const Function &F) {
  return F.getName().starts_with("__nv_") && F.hasFnAttribute(Attribute::AlwaysInline) &&
         none_of(F.args(), [](const Argument &Each) { return Each.getType()->isPointerTy(); }) &&
         F.getInstructionCount() >= LeastInstructions;
}

} // namespace

void sealMathCalls(Module &M) {
  if (!Triple(M.getTargetTriple()).isNVPTX())
    return;
  for (Function &F : make_filter_range(M, isLongAndPure)) {
    F.removeFnAttr(Attribute::AlwaysInline);
    F.addFnAttr(Attribute::NoInline);
    F.addFnAttr(SealMark);
    F.setDoesNotAccessMemory();
    F.setWillReturn();
    F.setNotConvergent();
    for (User *Each : F.users())
      if (auto *Call = dyn_cast<CallBase>(Each); Call && Call->getCalledFunction() == &F)
        Call->setNotConvergent();
  }
}

bool openMathCalls(Module &M) {
  bool Found = false;
  for (Function &F : M)
    if (F.hasFnAttribute(SealMark)) {
      F.removeFnAttr(SealMark);
      F.removeFnAttr(Attribute::NoInline);
      F.addFnAttr(Attribute::AlwaysInline);
      Found = true;
    }
  return Found;
}

} // namespace ferry
