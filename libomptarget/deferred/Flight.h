/// \file
/// The regions that a chain, or a thread that runs ahead, has launched and not yet waited for.
#ifndef FERRY_DEFERRED_FLIGHT_H
#define FERRY_DEFERRED_FLIGHT_H

#include "libomptarget/runtime/Chain.h"
#include "libomptarget/runtime/Runtime.h"
#include "libomptarget/support/Activity.h"

#include "llvm/ADT/SetVector.h"

namespace ferry {

/// Lives on one thread, whose queue orders its regions. Only regions that move no data stay in
/// flight; any other work waits for them first. A failure stops the program.
class Flight {
public:
  /// Runs the next task of the chain, whose region may still be in flight on return.
  void run(const TargetTask &Task, int32_t Thread);
  /// For a region without `nowait`, which is about to be launched through this flight.
  void expect(const clang::Location *Where);
  /// Waits for all regions, and lets go of their data.
  void land();

  /// The flight whose task is calling, or null. For the task's own `nowait` region to call, once.
  static Flight *claim(const clang::Location *Where);
  /// Forgets what is known of tasks' code, because some is being unloaded.
  static void forgetCode();

  /// Lands unless a region with these items may be queued behind those in flight. Returns whether
  /// the region is fit to stay in flight itself.
  bool admit(OffloadDevice &Next, const Kernel &Code, Construct &Work);
  /// Takes over a region that has just been started. If false, the caller must finish it and land.
  bool adopt(OffloadDevice &Next, Queue &On, const void *RegionId, Construct &Work);

  /// Null if nothing is in flight.
  OffloadDevice *device() const { return Target; }
  /// Null unless just one launch is in flight.
  const void *loneRegion() const { return Launches == 1 ? LatestRegion : nullptr; }

private:
  bool isFull() const;
  llvm::Error finish();
  llvm::Error finishTraced();
  /// Names the regions in flight, for a failure that is no kernel's fault.
  std::string describe() const;

  const AtWork Busy;
  OffloadDevice *Target = nullptr; ///< Null if nothing is in flight.
  Queue *Through = nullptr;
  Workspace::Lease Loan = Workspace::take(); ///< Keeps the regions' data mapped.
  llvm::SmallSetVector<const void *, 8> Regions;
  const clang::Location *Claimant = nullptr; ///< Where the task that runs now comes from.
  const clang::Location *Latest = nullptr;   ///< Where the last region in flight does.
  const void *LatestRegion = nullptr;
  uint32_t Launches = 0;
  bool IsUnasked = false; ///< The regions have no `nowait`.
  TaskRecord::Routine LastOffloading = nullptr;
};

} // namespace ferry

#endif // FERRY_DEFERRED_FLIGHT_H
