#include "libomptarget/deferred/RunAhead.h"

#include "libomptarget/support/PerThread.h"

#include "llvm/ADT/DenseSet.h"

namespace ferry::ahead {
namespace {

/// Each costs a call of the driver.
constexpr size_t MostAddresses = 256;
/// A lone kernel is waited for sooner by its signal. So a region that had no company twice in a
/// row is launched as usual for this many turns. Once may be the last of a loop.
constexpr uint8_t TurnsAlone = 32;

struct Lead {
  std::optional<Flight> Launched;
  llvm::DenseSet<const void *> OutOfReach; ///< Only a call could change that.
  struct Past {
    uint8_t Reluctance = 0;
    bool WasAlone = false;
  };
  std::array<Past, 251> Pasts{};

  Past &pastOf(const void *RegionId) {
    return Pasts[reinterpret_cast<uintptr_t>(RegionId) % Pasts.size()];
  }
};

} // namespace

Flight *flightFor(OffloadDevice &Target, const void *RegionId, const clang::Location *Where) {
  if (Target.hardware().isCpu() || Target.isUnified() ||
      !Target.hardware().options().uses(Trick::Queueing)) {
    catchUp();
    return nullptr;
  }
  Lead &Mine = PerThread<Lead>::get();
  if (uint8_t &Turns = Mine.pastOf(RegionId).Reluctance; !Mine.Launched && Turns > 0) {
    --Turns;
    return nullptr;
  }
  Flight &Launched = Mine.Launched ? *Mine.Launched : Mine.Launched.emplace();
  if (Launched.device() != &Target)
    Mine.OutOfReach.clear();
  else if (const void *First = Launched.loneRegion())
    Mine.pastOf(First).WasAlone = false;
  Launched.expect(Where);
  return &Launched;
}

void settle(const void *RegionId) {
  if (Lead *Mine = PerThread<Lead>::find(); Mine && Mine->Launched && !Mine->Launched->device()) {
    Mine->pastOf(RegionId).Reluctance = TurnsAlone;
    catchUp();
  }
}

void touch(const void *Address) {
  Lead *Mine = PerThread<Lead>::find();
  if (Mine && Mine->Launched && Mine->OutOfReach.insert(Address).second &&
      (Mine->OutOfReach.size() > MostAddresses ||
       Mine->Launched->device()->hardware().canAddress(Address, 1)))
    catchUp();
}

void catchUp() {
  Lead *Mine = PerThread<Lead>::find();
  if (!Mine || !Mine->Launched)
    return;
  auto &Launched = *Mine->Launched;
  if (const void *Lone = Launched.loneRegion();
      Lone && std::exchange(Mine->pastOf(Lone).WasAlone, true))
    Mine->pastOf(Lone).Reluctance = TurnsAlone;
  Launched.land();
  Mine->Launched.reset();
  Mine->OutOfReach.clear();
}

} // namespace ferry::ahead
