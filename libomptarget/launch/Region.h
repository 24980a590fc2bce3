/// \file
/// One execution of a `target` region: its data in, its kernel, its data out.
#ifndef FERRY_LAUNCH_REGION_H
#define FERRY_LAUNCH_REGION_H

#include "libomptarget/device/Device.h"
#include "libomptarget/launch/Kernel.h"
#include "libomptarget/mapping/DataEnvironment.h"

#include <array>

namespace ferry {

namespace check {
class RegionCheck;
} // namespace check

/// What a region's clauses ask for. Only `ompx_bare` uses more than the first dimension.
struct LaunchRequest {
  bool HasTeams = false;
  std::array<uint32_t, 3> Teams{}; ///< 0 leaves the choice to Ferry, as in Threads.
  std::array<uint32_t, 3> Threads{};
  uint64_t TripCount = 0;
  uint32_t SharedBytes = 0;
  bool Deferred = false;  ///< Nobody will wait for this launch alone.
  bool IsUnified = false; ///< The kernel may use the host's pointers.
};

/// Room for a launch's arguments, which is reused to keep the heap out of the steady state.
struct ArgumentBuffer {
  std::vector<uintptr_t> Values;
  std::vector<void *> Addresses;
  std::vector<uint32_t> Sizes;

  /// Makes room for Count arguments. Addresses and Sizes describe Values, but for the first.
  void reserve(size_t Count);
};

/// Everything that the constructor takes must last until finish has returned. After a failure the
/// program must end.
class Region {
public:
  Region(DataEnvironment &Data, Queue &Through, const Kernel &Code, Construct &Work)
      : Data(Data), Through(Through), Code(&Code), Work(Work) {}

  /// Chooses between the kernel's forms, which may leave fewer items to map. Comes first.
  void prepare(const LaunchRequest &Request);
  /// What will run: the kernel, or one of its twins.
  const Kernel &code() const { return *Code; }
  /// Maps the items and queues the kernel. Waits for copies to the device, but not for the kernel.
  llvm::Error start(const LaunchRequest &Request, ArgumentBuffer &Arguments);
  /// Waits for the kernel, and unmaps the items.
  llvm::Error finish();

private:
  struct EndCheck {
    void operator()(check::RegionCheck *Ended) const;
  };

  void chooseTwin(const LaunchRequest &Request);
  GridRequest gridRequestFor(const LaunchRequest &Request) const;
  void chooseShape(const LaunchRequest &Request, ferry_launch &Launch) const;
  llvm::Error mapItems(uint64_t Teams);
  llvm::Error beginCheck(const LaunchRequest &Request);
  llvm::Error endCheck(llvm::Error Outcome);
  llvm::Error fillBlock(uint64_t Teams, bool IsAwaited);
  llvm::Error packParcel(const Parcel &Carried);

  DataEnvironment &Data;
  Queue &Through;
  const Kernel *Code;
  Construct &Work;
  std::optional<Grid> TwinGrid; ///< If Code is one of the kernel's twins.
  abi::LaunchBlock Block{};
  bool IsBorrowing = false;
  uint32_t AwaitedSignal = 0; ///< 0 if the kernel sends none.
  StagingBlock Boxes;         ///< A parcel's outbox, then its inbox.
  Mirror Outbox;
  std::unique_ptr<check::RegionCheck, EndCheck> Check; ///< Only under FERRY_CHECK.
};

} // namespace ferry

#endif // FERRY_LAUNCH_REGION_H
