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

void recordPlan(const KernelPlan &Plan);
/// Empty for a function that is no lowered kernel.
std::vector<PlanLine> recordedPlan(const llvm::Function &Kernel);

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_DESCRIPTION_H
