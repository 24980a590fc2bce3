/// \file
/// Limits a profile to a part of its run.
#ifndef FERRY_TOOLS_REPORT_NARROWING_H
#define FERRY_TOOLS_REPORT_NARROWING_H

#include "tools/report/Profile.h"

namespace ferry::report {

/// To the work that began while the program had this range open. The figures stay exact.
llvm::Error narrowToRange(Profile &Whole, llvm::StringRef Name);

/// To what the timeline has between two of its times. A bar's bytes are its row's mean, and bars
/// that were merged across rows are shared out as in the whole run.
llvm::Error narrowToSpan(Profile &Whole, Nanoseconds From, Nanoseconds To);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_NARROWING_H
