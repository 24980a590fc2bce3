/// \file
/// The text of -Minfo=accel.
#ifndef FERRY_COMPILER_DRIVER_REGIONREPORT_H
#define FERRY_COMPILER_DRIVER_REGIONREPORT_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry {

/// Sorts the lines of compiler/driver/ReportProtocol.h by file and line, under a heading for each
/// region.
std::string formatRegionReport(llvm::StringRef Lines);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_REGIONREPORT_H
