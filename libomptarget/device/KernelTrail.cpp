#include "libomptarget/device/KernelTrail.h"

#include "libomptarget/image/SourceText.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace ferry {
namespace {

/// Lets other threads take back the launches that the lost device is refusing.
constexpr std::chrono::milliseconds TimeToWithdraw{100};

std::string describe(const Suspect &Who) {
  return asPrefix(describeLocation(Who.Where)) + inTermsAt(Who.Where, describeRegion(Who.Kernel));
}

} // namespace

std::optional<uint8_t> KernelTrail::add(Suspect Next) {
  CountBefore = Count;
  uint8_t Index = 0;
  while (Index < CountBefore && Entries[Index].Kernel != Next.Kernel)
    ++Index;
  if (Index == CountBefore)
    append(Next);
  if (std::exchange(Latest, Index) == Index)
    return std::nullopt;
  return FirstMark + Index;
}

void KernelTrail::resetMarks() {
  if (uint8_t *Address = Mark)
    std::atomic_ref(*Address).store(FirstMark);
  AreMarksComplete = true;
}

void KernelTrail::collect(std::vector<Suspect> &Into) const {
  uint8_t First = 0, End = Count;
  if (uint8_t *Address = Mark; End > 1 && Address && AreMarksComplete) {
    // A wild kernel may have overwritten the mark.
    if (const uint8_t Marked = std::atomic_ref(*Address).load() - FirstMark; Marked < End) {
      First = Marked;
      End = Marked + 1;
    }
  }
  for (uint8_t Index = First; Index < End; ++Index) {
    const Suspect Each{Entries[Index].Kernel, Entries[Index].Where};
    if (Each.Kernel && std::ranges::count(Into, Each.Kernel, &Suspect::Kernel) == 0)
      Into.push_back(Each);
  }
}

KernelTrail &KernelTrails::add() {
  const std::scoped_lock Lock(Mutex);
  return Trails.emplace_back();
}

std::vector<Suspect> KernelTrails::suspects() const {
  const std::scoped_lock Lock(Mutex);
  std::vector<Suspect> Found;
  for (const KernelTrail &Each : Trails)
    Each.collect(Found);
  return Found;
}

llvm::Error KernelTrails::blame(llvm::Error Err, int32_t DeviceNumber) const {
  if (!hasKind(Err, ErrorKind::KernelFault))
    return Err;
  std::vector<Suspect> Found = suspects();
  if (Found.size() > 1) {
    std::this_thread::sleep_for(TimeToWithdraw);
    Found = suspects();
  }
  if (Found.empty())
    return Err;

  std::string Names;
  for (const Suspect &Each : Found)
    Names += (Names.empty() ? "" : ", or ") + describe(Each);
  const char *Remedy = Found.size() == 1 ? ""
                                         : "; the device does not say which of these regions it "
                                           "was, but with FERRY_CHECK=1 they run one at a time";
  return makeFinalError(ErrorKind::KernelFault, Names + ", failed on device " +
                                                    llvm::Twine(DeviceNumber) + ": " +
                                                    llvm::toString(std::move(Err)) + Remedy);
}

} // namespace ferry
