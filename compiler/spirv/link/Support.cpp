#include "compiler/spirv/link/Support.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry {
namespace {

std::string describe(const Function &F) {
  SmallVector<StringRef, 3> Parts;
  if (Regex("^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l([0-9]+)").match(F.getName(), &Parts))
    return "the target region at line " + Parts[2].str() + " in " + demangle(Parts[1]);
  return "the function " + demangle(F.getName());
}

} // namespace

CallInst *callSupport(IRBuilderBase &Builder, Type *Result, const Twine &Name,
                      ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  Module &M = *Builder.GetInsertBlock()->getModule();
  return Builder.CreateCall(
      M.getOrInsertFunction(Name.str(), FunctionType::get(Result, Parameters, false)), Arguments);
}

bool isSpirvKernel(const Function &F) { return F.getCallingConv() == CallingConv::SPIR_KERNEL; }

void replace(Instruction &Old, Value *New) {
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

Error refuse(const Function &F, const Twine &Problem) {
  return createStringError("cannot build for Intel GPUs: " + describe(F) + " " + Problem);
}

} // namespace ferry
