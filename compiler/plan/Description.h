/// \file
/// A plan in words. They travel with the kernel, so that the device link has them for -Minfo after
/// the code that they speak of is gone.
#ifndef FERRY_COMPILER_PLAN_DESCRIPTION_H
#define FERRY_COMPILER_PLAN_DESCRIPTION_H

#include "compiler/driver/ReportProtocol.h"
#include "compiler/plan/KernelPlan.h"

namespace ferry {

struct PlanLine {
  std::optional<abi::RegionTopic> Topic; ///< Set if users are told.
  std::string Text;
};

/// Has each local keep the name that the source gives it, if the front end has not dropped that.
void recordNames(llvm::Module &M);
/// Empty if it is not known, or the local is no variable of the program's.
llvm::StringRef recordedName(const llvm::AllocaInst &Local);

void recordPlan(const KernelPlan &Plan);
/// Empty for a function that is no lowered kernel.
std::vector<PlanLine> recordedPlan(const llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_DESCRIPTION_H
