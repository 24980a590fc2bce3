/// \file
/// Compares two profiles by source line.
#ifndef FERRY_TOOLS_REPORT_DIFF_H
#define FERRY_TOOLS_REPORT_DIFF_H

#include "tools/report/Profile.h"

namespace llvm::json {
class Object;
} // namespace llvm::json

namespace ferry::report {

void printDiff(const Profile &Before, const Profile &After, llvm::raw_ostream &Out);

/// The object that docs/profile-format.md describes.
llvm::json::Object describeDiff(const Profile &Before, const Profile &After);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_DIFF_H
