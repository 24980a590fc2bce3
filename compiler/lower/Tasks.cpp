#include "compiler/lower/Tasks.h"

#include "abi/DeviceInterface.h"
#include "compiler/ir/Calls.h"

using namespace llvm;

namespace ferry {
namespace {

enum AllocOperand { Flags = 2, TaskBytes, SharedsBytes, Entry };
enum TaskloopOperand { Schedule = 8, Amount, Strict };

class TaskSite {
public:
  TaskSite(CallInst &Allocation, const Runtime &Library)
      : Allocation(Allocation), Library(Library), Builder(&Allocation), Task(reserve(TaskBytes)),
        Creator(createLocalBytes(*Allocation.getFunction(), abi::ContextBytes)) {}

  void lower() {
    Library.call(Builder, "__ferry_create_task", {Task, reserve(SharedsBytes)});
    for (User *U : make_early_inc_range(Allocation.users()))
      if (auto *Call = dyn_cast<CallInst>(U); Call && lowerUse(*Call)) {
        if (!Call->use_empty())
          Call->replaceAllUsesWith(Constant::getNullValue(Call->getType()));
        Call->eraseFromParent();
      }
    Allocation.replaceAllUsesWith(Task);
    Allocation.eraseFromParent();
  }

private:
  Value *operand(AllocOperand Which) const { return Allocation.getArgOperand(Which); }

  Value *reserve(AllocOperand Size) const {
    return createLocalBytes(*Allocation.getFunction(),
                            cast<ConstantInt>(operand(Size))->getZExtValue());
  }

  void begin() { Library.call(Builder, "__ferry_begin_task", {Creator, operand(Flags)}); }
  void end() {
    Library.call(Builder, "__ferry_end_task", {Creator, operand(Flags), Task, operand(Entry)});
  }

  /// Returns whether Call has been replaced.
  bool lowerUse(CallInst &Call) {
    StringRef Name = calleeName(Call);
    Builder.SetInsertPoint(&Call);
    if (Name == "__kmpc_omp_task" || Name == "__kmpc_omp_task_with_deps") {
      begin();
      Builder.CreateCall(cast<Function>(operand(Entry)), {Builder.getInt32(0), Task});
      end();
    } else if (Name == "__kmpc_omp_task_begin_if0") {
      begin();
    } else if (Name == "__kmpc_omp_task_complete_if0") {
      end();
    } else if (Name.starts_with("__kmpc_taskloop")) {
      Library.call(Builder, "__ferry_taskloop",
                   {Task, reserve(TaskBytes), operand(TaskBytes), operand(Flags), operand(Entry),
                    Call.getArgOperand(Call.arg_size() - 1), Call.getArgOperand(Schedule),
                    Call.getArgOperand(Amount),
                    Name.ends_with("_5") ? Call.getArgOperand(Strict) : Builder.getInt32(0)});
    } else {
      return false;
    }
    return true;
  }

  CallInst &Allocation;
  const Runtime &Library;
  IRBuilder<> Builder;
  Value *Task;
  Value *Creator;
};

} // namespace

void lowerTasks(Function &F, const Runtime &Library) {
  for (CallInst *Allocation : callsIn(F, "__kmpc_omp_task_alloc"))
    TaskSite(*Allocation, Library).lower();
}

} // namespace ferry
