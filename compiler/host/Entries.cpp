#include "compiler/host/Entries.h"

#include "abi/KernelName.h"
#include "compiler/driver/PluginProtocol.h"
#include "compiler/reader/Launches.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {

Error checkKernels(Module &Device) {
  const char *Path = std::getenv(abi::HostCodeVariable);
  LLVMContext Context;
  SMDiagnostic Problem;
  const auto Host = Path && Device.getModuleFlag("openmp-device")
                        ? getLazyIRFileModule(Path, Problem, Context, true)
                        : nullptr;
  for (const StringRef Kernel : Host ? kernelsOf(*Host) : SmallVector<StringRef>())
    if (const auto Name = abi::readKernelName(Kernel); Name && !Device.getFunction(Kernel))
      return createStringError(Device.getSourceFileName() + ": the target region in " +
                               demangle(Name->Function) + ", line " + Twine(Name->Line) +
                               ", has no code for " + Triple(Device.getTargetTriple()).str() +
                               "; let the device's compilation see the same regions, and the same "
                               "types in their templates, as the host's");
  return Error::success();
}

void markVersion(Module &Host) {
  constexpr char Name[] = FERRY_VERSION_SYMBOL;
  if (Host.getModuleFlag("openmp-device") || kernelsOf(Host).empty() || Host.getNamedGlobal(Name))
    return;
  Constant *Zero = ConstantInt::get(Type::getInt8Ty(Host.getContext()), 0);
  auto *Mark =
      new GlobalVariable(Host, Zero->getType(), true, GlobalValue::ExternalLinkage, Zero, Name);
  Mark->setVisibility(GlobalValue::HiddenVisibility);
  Mark->setComdat(Host.getOrInsertComdat(FERRY_VERSION_GROUP + std::to_string(LLVM_VERSION_MAJOR)));
  appendToCompilerUsed(Host, {Mark});
}

} // namespace ferry
