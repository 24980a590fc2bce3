/// \file
/// The text of -Minfo=accel.
#ifndef FERRY_TOOLS_TOOLCHAIN_REGIONREPORT_H
#define FERRY_TOOLS_TOOLCHAIN_REGIONREPORT_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry {

/// Sorts the lines of common/RegionReport.h by file and line, under a heading for each region.
std::string formatRegionReport(llvm::StringRef Lines);

} // namespace ferry

#endif // FERRY_TOOLS_TOOLCHAIN_REGIONREPORT_H
