/// \file
/// Judges a kernel by the GPU's counters. docs/profiling.md has the rules.
#ifndef FERRY_TOOLS_REPORT_KERNELLIMIT_H
#define FERRY_TOOLS_REPORT_KERNELLIMIT_H

#include "tools/report/Sources.h"

namespace ferry::report {

struct KernelLimit {
  const char *Kind = nullptr; ///< For scripts.
  std::string Detail, Advice;
  double Bandwidth = 0, Arithmetic = 0, Occupancy = 0; ///< Shares of the GPU's peak.
};

KernelLimit judgeKernel(const Row &Kernel, const profile::CountersRecord &Counted, Sources &Code);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_KERNELLIMIT_H
