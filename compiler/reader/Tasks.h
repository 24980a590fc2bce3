/// \file
/// Explicit tasks.
#ifndef FERRY_COMPILER_READER_TASKS_H
#define FERRY_COMPILER_READER_TASKS_H

#include "compiler/reader/RuntimeCalls.h"

#include "llvm/IR/IRBuilder.h"

namespace ferry {

/// The call that makes a task's record. Calls with the roles from RunTask to Taskloop then use it.
class Task {
public:
  explicit Task(llvm::CallInst &Call) : Call(&Call) {
    assert(hasRole(Call, {Role::NewTask, Role::NewTargetTask}));
  }

  llvm::CallInst &call() const { return *Call; }
  llvm::Value *flags() const { return Call->getArgOperand(2); }
  /// Of the record, with the task's private variables.
  uint64_t bytes() const { return number(3); }
  /// Makes room for Bytes more, which must be known before the call, and returns their address.
  llvm::Value *grow(llvm::Value *Bytes, llvm::IRBuilderBase &After) const {
    llvm::IRBuilder<> Before(Call);
    llvm::Value *Used = Before.CreateAnd(
        Before.CreateAdd(Call->getArgOperand(3), Before.getInt64(7)), ~uint64_t{7});
    Call->setArgOperand(3, Before.CreateAdd(Used, Bytes));
    return After.CreateGEP(After.getInt8Ty(), Call, Used);
  }
  uint64_t sharedsBytes() const { return number(4); }
  llvm::Function &entry() const {
    return *llvm::cast<llvm::Function>(Call->getArgOperand(5)->stripPointerCasts());
  }

private:
  uint64_t number(unsigned Index) const {
    return llvm::cast<llvm::ConstantInt>(Call->getArgOperand(Index))->getZExtValue();
  }

  llvm::CallInst *Call;
};

/// How a taskloop is split, as deviceRTL/Tasks.cpp takes it.
struct Taskloop {
  explicit Taskloop(llvm::CallInst &Call)
      : Schedule(Call.getArgOperand(8)), Amount(Call.getArgOperand(9)),
        IsStrict(Call.arg_size() > 11 ? Call.getArgOperand(10)
                                      : llvm::ConstantInt::get(Schedule->getType(), 0)),
        Duplicate(Call.getArgOperand(Call.arg_size() - 1)) {}

  llvm::Value *Schedule;
  llvm::Value *Amount;
  llvm::Value *IsStrict;
  llvm::Value *Duplicate;
};

} // namespace ferry

#endif // FERRY_COMPILER_READER_TASKS_H
