#include "compiler/host/Threads.h"

#include "compiler/reader/Launches.h"
#include "compiler/reader/RuntimeCalls.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ferry {
namespace {

bool startsThread(const CallBase &Call) {
  const StringRef Name = calleeName(Call);
  return Name == "pthread_create" || Name == "thrd_create" ||
         Name.starts_with("_ZNSt6thread15_M_start_thread");
}

bool mayOffload(const CallBase &Call, const TargetLibraryInfoImpl &Known) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return !Call.isInlineAsm();
  LibFunc Unused{};
  return usesDevices(*Callee) ||
         (Callee->isDeclaration() && !Callee->isIntrinsic() && !callsLibomp(Call) &&
          !Known.getLibFunc(*Callee, Unused) &&
          none_of(ArrayRef<StringRef>{"__", "_ZSt", "_ZNSt", "_ZNKSt"},
                  [&](StringRef Reserved) { return Callee->getName().starts_with(Reserved); }));
}

void announce(Instruction &Start) {
  Module &M = *Start.getModule();
  IRBuilder<> Builder(&Start);
  // The file may be linked without Ferry.
  auto *Hook =
      cast<Function>(M.getOrInsertFunction(BeforeThreads, Builder.getVoidTy()).getCallee());
  Hook->setLinkage(GlobalValue::ExternalWeakLinkage);
  auto *IsDone = new GlobalVariable(M, Builder.getInt8Ty(), false, GlobalValue::PrivateLinkage,
                                    Builder.getInt8(0), "ferry_announced");
  LoadInst *Done = Builder.CreateLoad(Builder.getInt8Ty(), IsDone);
  Done->setAtomic(AtomicOrdering::Monotonic);
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      Builder.CreateAnd(Builder.CreateIsNull(Done), Builder.CreateIsNotNull(Hook)), &Start, false));
  Builder.CreateStore(Builder.getInt8(1), IsDone)->setAtomic(AtomicOrdering::Monotonic);
  Builder.CreateCall(Hook)->setDoesNotThrow();
}

} // namespace

void announceThreads(Module &Host) {
  if (Host.getModuleFlag("openmp-device") || Host.getPICLevel() == PICLevel::NotPIC ||
      Host.getPIELevel() != PIELevel::Default)
    return;
  const TargetLibraryInfoImpl Known{Triple(Host.getTargetTriple())};
  const auto MayOffload = [&](const CallBase &Call) { return mayOffload(Call, Known); };
  // What a plain thread runs is seldom to be seen where it starts.
  const bool FileOffloads = any_of(Host, usesDevices);
  SmallVector<Instruction *> Starts;
  for (Function &F : Host)
    for (Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && (startsHostTeam(*Call) ? reaches(*Call, MayOffload)
                                         : FileOffloads && startsThread(*Call)))
        Starts.push_back(&I);
  for (Instruction *Each : Starts)
    announce(*Each);
}

} // namespace ferry
