#include "compiler/spirv/link/Support.h"

#include "abi/KernelName.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ferry {
namespace {

std::string describe(const Function &F) {
  if (const std::optional<abi::KernelName> Kernel = abi::readKernelName(F.getName()))
    return "the target region at line " + std::to_string(Kernel->Line) + " in " +
           demangle(Kernel->Function);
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
