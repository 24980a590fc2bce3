/// \file
/// FERRY_CHECK around one kernel.
#ifndef FERRY_MAPPING_CHECK_REGIONCHECK_H
#define FERRY_MAPPING_CHECK_REGIONCHECK_H

#include "libomptarget/mapping/check/Checker.h"

#include "llvm/ADT/SetVector.h"

namespace ferry::check {

/// Lives on one thread, within the time for which Work's items are mapped. Other regions of the
/// device wait for it to go, though not for ever, since kernels may wait for each other.
class RegionCheck {
public:
  /// With IsUnified, the host's pointers are good on the device.
  RegionCheck(Checker &Owner, const Construct &Work, Queue &Through, bool IsUnified);

  llvm::Error beforeKernel();
  llvm::Error afterKernel();
  /// In place of afterKernel. Names the pointers that may be the cause.
  void afterFault() const;

private:
  /// A host address in mapped data.
  struct Stray {
    uintptr_t Block; ///< Of the mapping that holds it.
    size_t Offset;
    uintptr_t Value;
  };

  // These need the owner's mutex.
  void findReachable();
  void followAttachments(HostRange Holder);
  bool isDeviceAddress(uintptr_t Address) const;
  void checkPointer(const MapItem &Item) const;
  void checkAbsentMembers(const MapItem &Item) const;
  llvm::Error checkFreshness();
  llvm::Error findStrays(const Watched &Holder);
  void report(const Stray &Found) const;
  std::string describeMapped(uintptr_t Host) const;

  Checker &Owner;
  const Construct &Work;
  Queue &Through;
  const bool IsUnified;
  std::unique_lock<std::timed_mutex> Turn;
  /// The blocks of the mappings that the items name, then those that attached pointers lead to.
  llvm::SetVector<uintptr_t> Reachable;
  size_t NamedCount = 0;
  std::vector<Stray> Strays;
};

} // namespace ferry::check

#endif // FERRY_MAPPING_CHECK_REGIONCHECK_H
