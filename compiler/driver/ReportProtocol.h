/// \file
/// How the steps of a build with -Minfo=accel hand what they know of each region to the wrapper,
/// which prints it. They append lines, "<kernel> TAB <topic> TAB <text>", to one file.
/// What is said of an OpenACC construct has "<file>:<line>" for a kernel.
#ifndef FERRY_COMPILER_DRIVER_REPORTPROTOCOL_H
#define FERRY_COMPILER_DRIVER_REPORTPROTOCOL_H

#include <cstdlib>
#include <fstream>
#include <string>

namespace ferry::abi {

/// The variable that holds the file's path. It is unset when no report is wanted.
inline constexpr char RegionReportVariable[] = "__FERRY_REGION_REPORT";

/// Each object also keeps its host code's lines in this section, for the report of a later link.
inline constexpr char RegionSection[] = ".ferry.regions";

/// In the order in which they are printed.
enum class RegionTopic : char {
  File = '0',
  Construct,
  Loops,
  Implicit,
  Execution,
  Resources,
  Copies,
  Slowness
};

inline bool reportsRegions() { return std::getenv(RegionReportVariable) != nullptr; }

inline std::string regionLine(std::string_view Kernel, RegionTopic Topic, std::string_view Text) {
  return std::string(Kernel).append({'\t', static_cast<char>(Topic), '\t'}).append(Text) + '\n';
}

inline void reportLines(std::string_view Lines) {
  if (const char *Path = std::getenv(RegionReportVariable))
    std::ofstream(Path, std::ios::app) << Lines;
}

inline void reportRegion(std::string_view Kernel, RegionTopic Topic, std::string_view Text) {
  reportLines(regionLine(Kernel, Topic, Text));
}

} // namespace ferry::abi

#endif // FERRY_COMPILER_DRIVER_REPORTPROTOCOL_H
