/// \file
/// Reads the GPU's counters through NVIDIA's Nsight Compute.
#ifndef FERRY_TOOLS_REPORT_NCU_H
#define FERRY_TOOLS_REPORT_NCU_H

#include "libomptarget/profile/Format.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace ferry::report {

llvm::Expected<std::string> findNcu();

/// The words to put before a command, so that the first launch of each of its regions is measured,
/// and the results are written to Log.
std::vector<std::string> ncuCommand(const std::string &Ncu, const std::string &Log);

struct CountedKernel {
  std::string Name;
  profile::CountersRecord Counted;
};

/// Fails, with ncu's reason and a remedy, if the log has no kernel.
llvm::Expected<std::vector<CountedKernel>> readNcuLog(llvm::StringRef Text);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_NCU_H
