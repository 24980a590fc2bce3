#include "compiler/host/OpenAcc.h"

#include "compiler/driver/PluginProtocol.h"
#include "compiler/reader/Launches.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ferry {
namespace {

void publish(GlobalVariable &Global, const std::string &Name) {
  Module &M = *Global.getParent();
  if (M.getModuleFlag("openmp-device")) {
    Global.setName(Name);
    if (Global.hasLocalLinkage())
      Global.setLinkage(GlobalValue::ExternalLinkage);
    Global.setVisibility(GlobalValue::ProtectedVisibility);
    return;
  }
#if LLVM_VERSION_MAJOR >= 22 // No other compiles OpenACC.
  offloading::emitOffloadingEntry(M, object::OFK_OpenMP, &Global, Name,
                                  M.getDataLayout().getTypeAllocSize(Global.getValueType()), 0, 0);
#endif
}

} // namespace

void publishDeclaredGlobals(Module &M) {
  // Clang keeps each marker through a second pointer, whose name holds the first's.
  SmallVector<GlobalVariable *> Markers;
  SmallVector<std::pair<GlobalVariable *, std::string>> Unseen;
  for (GlobalVariable &Each : M.globals()) {
    if (!Each.getName().contains(abi::DeclaredMarker) || !Each.hasLocalLinkage())
      continue;
    Markers.push_back(&Each);
    auto *Global = cast<GlobalVariable>(Each.getInitializer()->stripPointerCasts());
    if (Each.getName().starts_with(abi::DeclaredMarker) && !Global->isDeclaration() &&
        (Global->hasLocalLinkage() || Global->hasHiddenVisibility()))
      Unseen.emplace_back(Global, (Global->hasLocalLinkage() ? Each : *Global).getName());
  }
  if (Markers.empty())
    return;
  removeFromUsedLists(M, [&](const Constant *Each) { return is_contained(Markers, Each); });
  for_each(Markers, std::mem_fn(&GlobalVariable::dropAllReferences));
  for (GlobalVariable *Each : Markers) {
    Each->removeDeadConstantUsers();
    Each->eraseFromParent();
  }
  for (const auto &[Global, Name] : Unseen)
    publish(*Global, Name);
}

void nameConstructs(Module &M) {
  Function *Marker = M.getFunction(abi::ConstructMarker);
  if (!Marker)
    return;
  SmallVector<GlobalVariable *> Places;
  for (User *Each : make_early_inc_range(Marker->users())) {
    auto *Call =
        isa<InvokeInst>(Each) ? changeToCall(cast<InvokeInst>(Each)) : cast<CallInst>(Each);
    Places.push_back(cast<GlobalVariable>(Call->getArgOperand(0)->stripPointerCasts()));
    Call->eraseFromParent();
  }
  relabelLaunches(M, Places);
}

} // namespace ferry
