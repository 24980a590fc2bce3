/// \file
/// What becomes of an error in a routine whose result can tell the program of it.
#ifndef FERRY_API_ROUTINEFAILURE_H
#define FERRY_API_ROUTINEFAILURE_H

#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/process/Tracing.h"

namespace ferry {

inline constexpr int RoutineFailed = -1;

/// 0 or RoutineFailed. Many programs never look at that result, so the cause gets a warning, once
/// for each call in the source. A grave error stops the program.
inline int statusOf(const Routine &Call, llvm::Error Err) {
  if (!Err) [[likely]]
    return 0;
  if (isGrave(Err))
    fail(nullptr, Call.Name, std::move(Err));
  const std::string Cause = llvm::toString(std::move(Err));
  warnOnceAt({nullptr, Call.CodeAddress}, Call.Name,
             [&] { return Call.Name + (" returns an error: " + Cause); });
  return RoutineFailed;
}

} // namespace ferry

#endif // FERRY_API_ROUTINEFAILURE_H
