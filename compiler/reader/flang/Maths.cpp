#include "compiler/reader/flang/Maths.h"

#include "abi/Libdevice.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ferry::flang {
namespace {

/// Empty if libdevice has no twin of F.
std::string twinOf(const Function &F) {
  Type *Result = F.getReturnType();
  if (!F.isDeclaration() || (!Result->isFloatTy() && !Result->isDoubleTy()))
    return "";
  StringRef Stem = F.getName();
  if (Stem.consume_front("llvm."))
    Stem = Stem.split('.').first;
  else if (Result->isFloatTy() && !Stem.consume_back("f"))
    return "";
  return is_contained(abi::LibdeviceFunctions, Stem)
             ? ("__nv_" + Stem + (Result->isFloatTy() ? "f" : "")).str()
             : "";
}

} // namespace

std::vector<std::string> nvidiasFunctionsFor(const Module &Device) {
  std::vector<std::string> Names;
  for (const Function &F : Device)
    if (std::string Twin = twinOf(F); !Twin.empty())
      Names.push_back(std::move(Twin));
  return Names;
}

void callNvidiasFunctions(Module &M) {
  for (Function &F : M)
    for (User *Each : make_early_inc_range(F.users())) {
      auto *Call = dyn_cast<CallInst>(Each);
      if (!Call || Call->getCalledFunction() != &F)
        continue;
      if (is_contained({Intrinsic::lround, Intrinsic::llround}, F.getIntrinsicID())) {
        IRBuilder<> Builder(Call);
        Call->replaceAllUsesWith(Builder.CreateFPToSI(
            Builder.CreateUnaryIntrinsic(Intrinsic::round, Call->getArgOperand(0)),
            Call->getType()));
        Call->eraseFromParent();
      } else if (Function *Twin = twinOf(F).empty() ? nullptr : M.getFunction(twinOf(F));
                 // The back end multiplies out a constant power.
                 Twin && (F.getIntrinsicID() != Intrinsic::powi ||
                          !isa<Constant>(Call->getArgOperand(1)))) {
        Call->setCalledFunction(Twin);
      }
    }
}

} // namespace ferry::flang
