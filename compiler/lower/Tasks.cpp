#include "compiler/lower/Tasks.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/Tasks.h"

using namespace llvm;

namespace ferry {
namespace {

class TaskSite {
public:
  TaskSite(const Task &Site, const Runtime &Library)
      : Site(Site), Library(Library), Builder(&Site.call()), Record(reserve(Site.bytes())),
        Creator(reserve(abi::ContextBytes)) {}

  void lower() {
    Library.call(Builder, "__ferry_create_task", {Record, reserve(Site.sharedsBytes())});
    for (User *U : make_early_inc_range(Site.call().users()))
      if (auto *Call = dyn_cast<CallInst>(U); Call && lowerUse(*Call)) {
        if (!Call->use_empty())
          Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
        Call->eraseFromParent();
      }
    Site.call().replaceAllUsesWith(Record);
    Site.call().eraseFromParent();
  }

private:
  Value *reserve(uint64_t Bytes) const {
    return createLocalBytes(*Site.call().getFunction(), Bytes);
  }

  void begin() { Library.call(Builder, "__ferry_begin_task", {Creator, Site.flags()}); }
  void end() {
    Library.call(Builder, "__ferry_end_task", {Creator, Site.flags(), Record, &Site.entry()});
  }

  /// Returns whether Call has been replaced.
  bool lowerUse(CallInst &Call) {
    Builder.SetInsertPoint(&Call);
    switch (roleOf(Call)) {
    case Role::RunTask:
      begin();
      Builder.CreateCall(&Site.entry(), {Builder.getInt32(0), Record});
      end();
      return true;
    case Role::BeginUndeferredTask:
      begin();
      return true;
    case Role::EndUndeferredTask:
      end();
      return true;
    case Role::Taskloop: {
      const Taskloop Split(Call);
      Library.call(Builder, "__ferry_taskloop",
                   {Record, reserve(Site.bytes()), Builder.getInt64(Site.bytes()), Site.flags(),
                    &Site.entry(), Split.Duplicate, Split.Schedule, Split.Amount, Split.IsStrict});
      return true;
    }
    default:
      return false;
    }
  }

  Task Site;
  const Runtime &Library;
  IRBuilder<> Builder;
  Value *Record;
  Value *Creator;
};

} // namespace

void lowerTasks(Function &F, const Runtime &Library) {
  for (CallInst *Allocation : callsIn(F, Role::NewTask))
    TaskSite(Task(*Allocation), Library).lower();
}

} // namespace ferry
