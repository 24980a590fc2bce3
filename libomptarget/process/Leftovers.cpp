/// \file
/// FERRY_CHECK's last word.
#include "libomptarget/mapping/check/Checker.h"
#include "libomptarget/process/Process.h"

namespace ferry {
namespace {

/// Runs after the destructors of all that link against Ferry, which may still unmap.
[[gnu::destructor]] void reportLeftovers() {
  if (runtime().wasForkedMidWork())
    return;
  for (const std::unique_ptr<OffloadDevice> &Each : runtime().knownDevices())
    if (check::Checker *Checks = Each->data().checker())
      Checks->reportLeftovers();
}

} // namespace
} // namespace ferry
