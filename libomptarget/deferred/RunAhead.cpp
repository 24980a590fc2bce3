#include "libomptarget/deferred/RunAhead.h"

#include "libomptarget/support/PerThread.h"

#include "llvm/ADT/DenseSet.h"

namespace ferry::ahead {
namespace {

/// Each costs a call of the driver.
constexpr size_t MostAddresses = 256;
/// A lone kernel is waited for sooner by its signal. So a region that had no company is launched as
/// usual for this many turns.
constexpr uint8_t TurnsAlone = 32;

struct Lead {
  std::optional<Flight> Launched;
  llvm::DenseSet<const void *> OutOfReach; ///< Only a call could change that.
  std::array<uint8_t, 251> Reluctance{};

  uint8_t &reluctanceOf(const void *RegionId) {
    return Reluctance[reinterpret_cast<uintptr_t>(RegionId) % Reluctance.size()];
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
  if (!Mine.Launched) {
    if (uint8_t &Turns = Mine.reluctanceOf(RegionId); Turns > 0) {
      --Turns;
      return nullptr;
    }
    Mine.Launched.emplace();
  } else if (Mine.Launched->device() != &Target) {
    Mine.OutOfReach.clear();
  }
  Mine.Launched->expect(Where);
  return &*Mine.Launched;
}

void settle(const void *RegionId) {
  if (Lead *Mine = PerThread<Lead>::find(); Mine && Mine->Launched && !Mine->Launched->device()) {
    Mine->reluctanceOf(RegionId) = TurnsAlone;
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
  if (const void *Lone = Launched.loneRegion())
    Mine->reluctanceOf(Lone) = TurnsAlone;
  Launched.land();
  Mine->Launched.reset();
  Mine->OutOfReach.clear();
}

} // namespace ferry::ahead
